"""Runs a command in an environment of any kind."""

from __future__ import annotations

import os
import sys

from rocmenv.environments import user_venv
from rocmenv.environments.activate import Activation
from rocmenv.environments.gpus import VISIBLE, VisibleCard, describe, made_for, pick, read_cards
from rocmenv.environments.kernel_folder import IN_CONTAINER
from rocmenv.environments.quoting import quote_sh
from rocmenv.environments.select import VARIABLE
from rocmenv.environments.store import Record, cache_directory, replace_file
from rocmenv.environments.toolchain import BACK_END, without_condas_compilers
from rocmenv.environments.undo import is_bookkeeping
from rocmenv.environments.variables import TARGET_LIST, variables_of
from rocmenv.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

_READ_BY_TOOL = {"cmake": ("CXX", "CC", "CPATH"), "make": ("CXX", "CC", "CPATH"), "hipcc": ("CPATH",)}


def print_warning(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def activate(record: Record, environ: Mapping[str, str], gpus: Sequence[str] = ()) -> Activation:
    """The activation for this machine's cards, or for those that --gpu names."""
    cards = read_cards()
    activation = Activation(record, environ, cards)
    if gpus:
        granted = activation.visible if VISIBLE in activation.base else None
        activation.narrow(record, _picked(record, gpus, cards, granted))
    return activation


def command_for(
    record: Record,
    argv: Sequence[str],
    environ: Mapping[str, str],
    gpus: Sequence[str] = (),
    volumes: Sequence[str] = (),
    warn: Callable[[str], None] = print_warning,
    *,
    for_user: bool = False,
) -> tuple[list[str], dict[str, str]]:
    """Returns the command line that runs `argv` in an environment, and the variables to start it with.

    `volumes` matter to containers alone. A command `for_user` keeps the virtual environment that they activated.
    """
    activation = activate(record, environ, gpus)
    if for_user and record["kind"] != "container":
        user_venv.give_way(activation)
    for warning in dict.fromkeys(activation.warnings):
        warn(warning)
    activated = activation.environ() | {VARIABLE: record["name"]}
    if record["kind"] != "container":
        return list(argv), activated
    activated = without_condas_compilers(activated)
    if left := _left_outside(argv, activation.base, activated):
        warn(f"{left} stays outside {record['name']}'s container; to set it inside: rocmenv run -- env {left} COMMAND")
    first = user_venv.container_code(argv, activation.base) if for_user else ""
    return _in_container(record, argv, activated, activation, volumes, first, warn)


def piped_command_for(
    record: Record,
    argv: Sequence[str],
    environ: Mapping[str, str],
    volumes: Sequence[str] = (),
    warn: Callable[[str], None] = lambda message: None,
) -> tuple[list[str], dict[str, str]]:
    """`command_for` a program that talks through pipes, even when rocmenv itself is on a terminal."""
    command, variables = command_for(record, argv, environ, volumes=volumes, warn=warn)
    return [word for word in command if word != "--tty"], variables


def _left_outside(argv: Sequence[str], given: Mapping[str, str], activated: Mapping[str, str]) -> str | None:
    """NAME=value for a compiler or header path that the command would use on the host, but not in a container."""
    read = _READ_BY_TOOL.get(os.path.basename(argv[0]), ()) if argv else ()
    name = next((name for name in read if given.get(name) and given[name] == activated.get(name)), None)
    return f"{name}={quote_sh(given[name])}" if name else None


def other_card_notice(record: Record) -> str | None:
    """A notice that the environment is for none of the cards here, given only once for the same cards."""
    cards = read_cards()
    if not cards or made_for(record, cards):
        return None
    here = ", ".join(dict.fromkeys(str(card.target) for card in cards))
    wanted = ", ".join(record["targets"])
    told = os.path.join(cache_directory(), "other-cards", f"{record['name']} {wanted} {here}".replace("/", ""))
    if os.path.exists(told):
        return None
    import contextlib

    # Without a cache it is said every time.
    with contextlib.suppress(OSError):
        replace_file(told, b"")
    return (
        f"{record['name']} is for {wanted} and sees no card, since this machine has {here}; for that: rocmenv install"
    )


def _picked(
    record: Record, wanted: Sequence[str], cards: list[VisibleCard], granted: list[VisibleCard] | None
) -> list[VisibleCard]:
    """The cards that --gpu names.

    Where a scheduler has `granted` some, the choice can be narrowed but never widened.
    """
    if granted is not None:
        return pick(wanted, granted)
    chosen = pick(wanted, cards)
    if made_for(record, chosen) != chosen:
        message = f"{record['name']} is made for {', '.join(record['targets'])} only; {describe(cards)}"
        raise InputError("wrong-gpu", message, "choose that card's environment with --env; `rocmenv list` shows them")
    return chosen


def _in_container(
    record: Record,
    argv: Sequence[str],
    environ: dict[str, str],
    activation: Activation,
    volumes: Sequence[str],
    first: str,
    warn: Callable[[str], None],
) -> tuple[list[str], dict[str, str]]:
    from rocmenv.environments.container.command import wrap

    chosen, visible = activation.chosen, activation.visible
    outside = {name: value for name, value in environ.items() if name != VISIBLE and not is_bookkeeping(name)}
    if outside.get(user_venv.PIP_GUARD, "").endswith(user_venv.CONSTRAINTS):
        del outside[user_venv.PIP_GUARD]
    inside = variables_of(record) | {name: chosen[name] for name in BACK_END if name in chosen}
    # The image's pip.conf holds its own pip, and the variable would hold every pip.
    inside.pop(user_venv.PIP_GUARD, None)
    # The container has only these cards, which its runtime numbers afresh.
    in_order = sorted(visible, key=lambda card: card.index)
    if visible != in_order:
        inside[VISIBLE] = ",".join(str(in_order.index(card)) for card in visible)
    nodes = [card.render_node for card in in_order]
    targets = [environ[TARGET_LIST]] if os.path.isfile(environ.get(TARGET_LIST, "")) else []
    first += "".join(
        folder.shell_code(IN_CONTAINER, f'export {folder.variable}="$rocmenv_folder"')
        for folder in activation.kernel_folders
    )
    if activation.tuning:
        first += activation.tuning.shell_code()
        volumes = [activation.tuning.path, *volumes]
    return wrap(record, list(argv), inside, nodes, [*targets, *volumes], outside, first, warn), outside
