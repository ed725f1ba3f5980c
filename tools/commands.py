"""Makes docs/commands.md from the commands' own help."""

import contextlib
import inspect
import io
from typing import Any

import typer.main

from rocmenv.cli.app import COMMANDS, build_app, main


def manual() -> str:
    top: Any = typer.main.get_command(build_app())
    lines = ["# Commands\n", "Generated from `--help`. [Scripting](install.md#scripting) has the exit statuses.\n"]
    for task, names in COMMANDS.items():
        lines.append(f"## {task}\n")
        for name in names:
            subcommands = getattr(top.commands[name], "commands", {"": top.commands[name]})
            shown = {word: each for word, each in subcommands.items() if not each.hidden}
            lines += [_command(f"{name} {word}".strip(), each) for word, each in shown.items()]
    return "\n".join(lines)


def printed(*arguments: str) -> str:
    """All that a rocmenv command prints."""
    with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.redirect_stderr(output):
        main(list(arguments))
    return output.getvalue()


def _command(name: str, command: Any) -> str:
    shown = [each for each in command.params if not getattr(each, "hidden", False)]
    rows = "".join(f"| `{_usage(each)}` | {getattr(each, 'help', None) or ''} |\n" for each in shown)
    table = f"\n| Option | Meaning |\n|---|---|\n{rows}" if rows else ""
    return f"### rocmenv {name}\n\n{inspect.cleandoc(command.help)}\n{table}"


def _usage(parameter: Any) -> str:
    choices = "\\|".join(getattr(parameter.type, "choices", ()))
    value = str(parameter.metavar or choices or parameter.name.upper())
    if parameter.param_type_name == "argument":
        return value
    return ", ".join(parameter.opts) + ("" if parameter.is_flag else f" {value}")
