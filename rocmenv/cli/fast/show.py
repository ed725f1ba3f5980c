"""The work of `current`, `env` and `init`, apart from typer so that the shortcut can reach it."""

from __future__ import annotations

import os
import sys

from rocmenv.cli import SCHEMA
from rocmenv.environments import quoting, user_venv
from rocmenv.environments.select import VARIABLE, Selection, select, select_if_any
from rocmenv.errors import InputError, RocmenvError
from rocmenv.textfile import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from rocmenv.environments.activate import Activation
    from rocmenv.environments.store import Record
    from rocmenv.environments.undo import Changes

FORMATS = ("sh", "fish", "json", "dotenv", "modulefile", "bin")
_SOURCES = {
    "variable": "set by {}",
    "project": "set by {}",
    "user": "your default, set by {}",
    "machine": "the machine's default, set by {}",
}


def show_current(*, as_json: bool) -> None:
    selection = select(None, os.environ)
    record = selection.record
    if selection.passed_over:
        print(f"note: {selection.passed_over}", file=sys.stderr)
    _warn_if_due(selection)
    if as_json:
        fields = {"source": selection.source, "origin": selection.origin, "sync_due": bool(selection.sync_due)}
        _print_json({"name": record["name"], **fields, "environment": record})
    else:
        _write(f"{record['name']} ({_SOURCES[selection.source].format(selection.origin)})\n")


def show_env(name: str | None, form: str, *, unset: bool = False) -> None:
    form = "sh" if form in ("bash", "zsh") else form
    if form not in FORMATS:
        raise InputError("usage", f"there is no format {form!r}", f"choose one of {', '.join(FORMATS)}")
    if unset:
        _show_deactivation(name, form)
        return
    selection = select(name, os.environ)
    _warn_if_due(selection)
    record = selection.record
    if form == "modulefile":
        from rocmenv.environments.sitewide import modulefile

        _write(modulefile(record))
    elif form == "bin":
        own = f"{record['prefix']}/bin" if record["prefix"] else record["variables"].get("PATH", "")
        _write(f"{_launchers(record) or own}\n")
    else:
        _show_activation(record, form, named=name is not None)


def show_hook_changes(form: str) -> None:
    """Prints the shell code that follows the selection, for the prompt's hook.

    Whatever is wrong, the prompt gets one line and a shell with no environment active.
    """
    from rocmenv.environments.activate import deactivated
    from rocmenv.environments.hook import watch_code

    wanted, name = deactivated(os.environ), None
    try:
        if selection := select_if_any(None, os.environ):
            name = selection.record["name"]
            _warn_if_due(selection)
            wanted = _activate(selection.record).environ()
    except RocmenvError as error:
        hint = f"run: {error.hint}" if error.hint.startswith(("rocmenv", "unset")) else error.hint
        line = f"rocmenv: {error.message}; {hint}"
        # The path is a stranger's to name, and must not reach the terminal as control codes.
        print(printable(line), file=sys.stderr)
    _write(_shell_code(_difference(os.environ, wanted), form) + watch_code(os.environ, name, fish=form == "fish"))


def show_hook(shell: str | None) -> None:
    from rocmenv.environments.hook import SHELLS, hook_code

    shell = os.path.basename(os.environ.get("SHELL", "") if shell is None else shell)
    if shell not in SHELLS:
        message = f"there is no hook for {shell!r}, only for {', '.join(SHELLS)}"
        raise InputError("unknown-shell", message, 'in another shell: eval "$(rocmenv env)"')
    _write(hook_code(shell))


def _warn_if_due(selection: Selection) -> None:
    if selection.sync_due:
        print(f"warning: {selection.sync_due}", file=sys.stderr)


def _show_activation(record: Record, form: str, *, named: bool) -> None:
    activation = _activate(record)
    # A name that was asked for stays selected, so that `current` and `run` agree with the variables.
    changes = activation.changes | ({VARIABLE: record["name"]} if named else {})
    if form == "json":
        variables = {name: value for name, value in changes.items() if value is not None}
        _print_json({"name": record["name"], "variables": variables, "unset": sorted(changes.keys() - variables)})
    elif form == "dotenv":
        _write(quoting.as_dotenv(changes))
    else:
        _write(_shell_code(changes | _difference(os.environ, activation.environ()), form))


def _show_deactivation(name: str | None, form: str) -> None:
    from rocmenv.environments.activate import deactivated

    if name is not None or form not in ("sh", "fish"):
        raise InputError("usage", "--unset takes no name, and prints only sh or fish", 'eval "$(rocmenv env --unset)"')
    _write(_shell_code(_difference(os.environ, deactivated(os.environ)) | {VARIABLE: None}, form))


def _activate(record: Record) -> Activation:
    from rocmenv.environments.activate import Activation
    from rocmenv.environments.gpus import read_cards

    activation = Activation(record, os.environ, read_cards())
    if launchers := _launchers(record):
        activation.put_first("PATH", launchers)
    user_venv.give_way(activation)
    for warning in activation.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    return activation


def _launchers(record: Record) -> str | None:
    if record["kind"] != "container":
        return None
    from rocmenv.environments.launchers import launcher_directory

    return launcher_directory(record)


def _difference(now: Mapping[str, str], wanted: Mapping[str, str]) -> Changes:
    return {name: wanted.get(name) for name in {**now, **wanted} if now.get(name) != wanted.get(name)}


def _shell_code(changes: Changes, form: str) -> str:
    code = quoting.as_fish(changes) if form == "fish" else quoting.as_sh(changes)
    after = {name: value for name, value in {**os.environ, **changes}.items() if value is not None}
    return code + user_venv.deactivate_code(after, fish=form == "fish")


def _print_json(fields: Mapping[str, object]) -> None:
    # Imported here because it is slow to load, and only --json needs it.
    import json

    _write(json.dumps({"schema": SCHEMA, **fields}, indent=2) + "\n")


def _write(text: str) -> None:
    """Writes to stdout as bytes, so that a path in any encoding comes out as it went in."""
    sys.stdout.flush()
    sys.stdout.buffer.write(os.fsencode(text))
    sys.stdout.buffer.flush()
