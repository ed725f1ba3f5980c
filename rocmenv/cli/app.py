"""The command table, and the one place where failures become text, JSON and an exit status."""

import importlib
import os
import sys
import tempfile
import traceback
from typing import Annotated

import typer

import rocmenv
from rocmenv.cli import INTERRUPTED
from rocmenv.cli.render.output import print_error
from rocmenv.errors import InputError, RocmenvError

# Each command is the function `command` of a module in commands/, or a typer application `app` for a group.
COMMANDS = {
    "Find out": {"detect": "detect", "profiles": "profiles"},
    "Install and undo": {
        "install": "install",
        "uninstall": "uninstall",
        "outdated": "outdated",
        "upgrade": "upgrade",
        "history": "history",
        "rollback": "rollback",
        "prune": "prune",
    },
    "Use": {
        "list": "list",
        "current": "current",
        "use": "use",
        "sync": "sync",
        "run": "run",
        "shell": "shell",
        "env": "env",
        "init": "init",
        "service": "service",
    },
    "Workloads": {"add": "add", "remove": "remove", "bench": "bench", "tune": "tune"},
    "Many machines": {"fleet": "fleet"},
    "Take elsewhere": {"lock": "lock", "export": "export", "import": "import_"},
    "Check and repair": {"health": "health", "verify": "verify", "doctor": "doctor", "report": "report"},
}


def main(arguments: list[str]) -> int:
    own_arguments = arguments[: arguments.index("--")] if "--" in arguments else arguments
    try:
        return _invoke(arguments)
    except RocmenvError as error:
        print_error(error, as_json="--json" in own_arguments)
        return error.exit_status


def build_app(only: str | None = None) -> typer.Typer:
    """The typer application. With `only` it holds that one command, since importing them all costs time."""
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_overview)
    known = only == "--version" or any(only in commands for commands in COMMANDS.values())
    for panel, commands in COMMANDS.items():
        for name, module_name in commands.items():
            if known and name != only:
                continue
            module = importlib.import_module(f"rocmenv.cli.commands.{module_name}")
            if hasattr(module, "app"):
                app.add_typer(module.app, name=name, rich_help_panel=panel)
            else:
                settings = getattr(module, "CONTEXT_SETTINGS", None)
                app.command(name, rich_help_panel=panel, context_settings=settings)(module.command)
    return app


def _invoke(arguments: list[str]) -> int:
    if arguments[:1] in ([], ["help"]):
        arguments = [*arguments[1:], "--help"]
    try:
        status = build_app(arguments[0])(arguments, prog_name="rocmenv", standalone_mode=False)
    except RocmenvError:
        raise
    except (KeyboardInterrupt, typer.Abort):
        status = INTERRUPTED
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        raise _explain(error) from error
    if status == INTERRUPTED:
        interrupted = RocmenvError("interrupted", "interrupted", "run the same command again to finish the job")
        interrupted.exit_status = INTERRUPTED
        raise interrupted
    return status if isinstance(status, int) else 0


def _explain(error: Exception) -> RocmenvError:
    # Usage errors are click's in some versions of typer and its own in others, so they are known by their shape.
    if hasattr(error, "format_message"):
        context = getattr(error, "ctx", None)
        return InputError("usage", error.format_message(), f"{context.command_path if context else 'rocmenv'} --help")
    import distro

    with tempfile.NamedTemporaryFile("w", prefix="rocmenv-crash-", suffix=".log", delete=False) as log:
        # Not from our own reader, which may be what failed.
        print(f"rocmenv {rocmenv.__version__}, Python {sys.version}, {distro.name(pretty=True)}", file=log)
        traceback.print_exception(error, file=log)
    return RocmenvError(
        "internal", f"unexpected {type(error).__name__}: {error}", f"please report this, with the log {log.name}"
    )


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"rocmenv {rocmenv.__version__}")
        raise typer.Exit


def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Install AMD ROCm on Debian and Ubuntu, and switch between installations.

    Examples:

    * `rocmenv detect` shows your cards, and `rocmenv install` gives them ROCm.
    * `rocmenv install --gpu "RX 580" --with llama.cpp --dry-run` only shows a plan.
    * `rocmenv run -- hipcc hello.hip` runs a program in the environment.
    * `rocmenv doctor` says why something does not work.
    """
