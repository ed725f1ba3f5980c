"""What may come next on a command line. It reads the commands' own declarations, so a new option completes itself."""

from collections.abc import Iterable, Sequence
from typing import Any

import typer

from rocmenv.cli.app import COMMANDS, build_app
from rocmenv.cli.fast.show import FORMATS
from rocmenv.environments.hook import SHELLS
from rocmenv.environments.select import all_records


def completions(words: Sequence[str]) -> list[str]:
    """The completions of the last of the words after `rocmenv`. With none, the shell offers files."""
    *before, begun = words
    # bash makes a word of the sign in --env=NAME.
    before, begun = [word for word in before if word != "="], "" if begun == "=" else begun
    option, equals, value = begun.partition("=")
    if equals and option.startswith("--"):
        return [f"{option}={each}" for each in completions([*before, option, value])]
    return [each for each in dict.fromkeys(_candidates(before, begun)) if each.startswith(begun)]


def _candidates(before: list[str], begun: str) -> Iterable[str]:
    names = [name for commands in COMMANDS.values() for name in commands]
    if not before:
        return ["--help", "--version"] if begun.startswith("-") else names
    if before[0] not in names or "--" in before:
        return []
    command: Any = typer.main.get_command(build_app(before[0]))
    while before and before[0] in getattr(command, "commands", ()):
        command = command.commands[before.pop(0)]
    shown = [parameter for parameter in command.params if not getattr(parameter, "hidden", False)]
    options = {name: each for each in shown if each.param_type_name == "option" for name in each.opts}
    valued = {name for name, each in options.items() if not each.is_flag}
    if before and before[-1] in valued:
        return _values(options[before[-1]])
    if begun.startswith("-"):
        return [*options, "--help"]
    if hasattr(command, "commands"):
        return list(command.commands)
    given = [word for at, word in enumerate(before) if word[:1] != "-" and not (at and before[at - 1] in valued)]
    arguments = [each for each in shown if each.param_type_name == "argument"]
    return _values(arguments[len(given)]) if len(given) < len(arguments) else []


def _values(parameter: Any) -> Iterable[str]:
    """The values that an option or argument takes, as its choices or the placeholder in its help tell."""
    if choices := getattr(parameter.type, "choices", None):
        return [str(getattr(choice, "value", choice)) for choice in choices]
    kind = (parameter.metavar or parameter.name).strip("[].").upper()
    if kind == "ENV":
        return [record["name"] for record in all_records()]
    if kind in ("GPU", "RELEASE"):
        from rocmenv.catalog.load import load_catalog

        catalog = load_catalog()
        return list(catalog.targets if kind == "GPU" else catalog.releases)
    return {"SHELL": SHELLS, "FORMAT": FORMATS}.get(kind, ())
