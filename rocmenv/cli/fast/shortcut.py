"""Takes the usual spellings of the commands that shells and scripts call all the time, without importing typer.

Anything else, help and mistakes included, is left to the full parser, with which a test holds this in step.
"""

from __future__ import annotations

from rocmenv.cli import INTERRUPTED
from rocmenv.errors import RocmenvError

# For each command: its flags, its options that take a value, and how many other words it takes.
_GRAMMAR = {
    "current": (("--json",), (), 0),
    "detect": (("--json",), ("--root",), 0),
    "env": (("--json", "--hook"), ("--format",), 1),
    "health": (("--prometheus", "--drain"), (), 0),
    "init": ((), (), 1),
    "run": ((), ("--env", "--gpu", "--volume"), None),
}


def take(arguments: list[str]) -> int | None:
    """Runs the command and returns its exit status, or None if the full parser must take it."""
    parsed = _parse(arguments)
    if parsed is None:
        return None
    options, words = parsed
    try:
        if arguments[0] == "health":
            from rocmenv.cli.fast.health import show_health

            return show_health(None, "prometheus" if "--prometheus" in options else "text", drain="--drain" in options)
        _carry_out(arguments[0], options, words)
    except RocmenvError as error:
        from rocmenv.cli.render.output import print_error

        print_error(error, as_json="--json" in options)
        return error.exit_status
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception:
        # These commands are safe to repeat, so the full parser may meet the same failure, which it can report.
        return None
    return 0


def _carry_out(command: str, options: dict[str, list[str]], words: list[str]) -> None:
    if command == "run":
        from rocmenv.cli.fast import run

        run.run(words, options.get("--env", [None])[-1], options.get("--gpu", []), options.get("--volume", []))
        return
    if command == "detect":
        from rocmenv.cli.fast import detect

        detect.show_machine(options.get("--root", [None])[-1], as_json="--json" in options)
        return
    from rocmenv.cli.fast import show

    form = "json" if "--json" in options else options.get("--format", ["sh"])[-1]
    if command == "current":
        show.show_current(as_json="--json" in options)
    elif command == "init":
        show.show_hook(words[0] if words else None)
    elif "--hook" in options:
        show.show_hook_changes(form)
    else:
        show.show_env(words[0] if words else None, form, unset=False)


def _parse(arguments: list[str]) -> tuple[dict[str, list[str]], list[str]] | None:
    if not arguments or arguments[0] not in _GRAMMAR:
        return None
    flags, valued, most_words = _GRAMMAR[arguments[0]]
    options: dict[str, list[str]] = {}
    words: list[str] = []
    rest = iter(arguments[1:])
    for word in rest:
        name, equals, value = word.partition("=")
        if word == "--":
            words += rest
        elif not word.startswith("-"):
            words += [word, *rest] if most_words is None else [word]
        elif word in flags:
            options[word] = []
        elif name in valued and (given := value if equals else next(rest, None)) is not None:
            options.setdefault(name, []).append(given)
        else:
            return None
    return (options, words) if most_words is None or len(words) <= most_words else None
