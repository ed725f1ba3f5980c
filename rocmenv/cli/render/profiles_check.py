"""`rocmenv profiles --check`: lists where the profiles differ from the vendor's servers."""

import typer

from rocmenv.catalog.gpus import Target
from rocmenv.catalog.model import Catalog
from rocmenv.catalog.releases import Driver, Release
from rocmenv.cli.render import output


def run_check(catalog: Catalog, *, as_json: bool, target: Target | None = None) -> None:
    """Prints the differences, and exits with 1 if there are any. A target limits it to the profiles that hold it."""
    from rich.progress import Progress

    from rocmenv.provision.profile_check import find_differences

    everything: list[Release | Driver] = [*catalog.releases.values(), *catalog.drivers.values()]
    subjects = [each for each in everything if each.key and (target is None or target.name in each.targets)]
    console = output.console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Asking the vendor's servers", total=len(subjects))
        differences = find_differences(subjects, lambda: progress.advance(task))

    differing = len({difference.subject for difference in differences})
    if as_json:
        output.print_json({"checked": len(subjects), "differences": differences})
    elif differences:
        # A server that is down says the same of all its releases.
        by_message: dict[str, list[tuple[str, str]]] = {}
        for difference in differences:
            by_message.setdefault(difference.message, []).append((difference.subject, difference.part))
        rows = ((*map(_listed, zip(*places, strict=True)), message) for message, places in by_message.items())
        output.print_table(("RELEASE", "PART", "DIFFERENCE"), rows)
    output.say(f"{len(subjects) - differing} of {len(subjects)} releases and drivers are as their profiles say")
    if differences:
        raise typer.Exit(1)


def _listed(names: tuple[str, ...]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct) if len(distinct) <= 6 else f"{distinct[0]} and {len(distinct) - 1} more"
