"""Prints the support matrix, for a terminal or as the page docs/matrix.md."""

import itertools
from collections.abc import Iterable, Sequence

from rocmenv.catalog.model import Catalog
from rocmenv.cli.render.output import print_table, say
from rocmenv.planning.routes.matrix import Row, releases_by_age, support_matrix

HEADINGS = ("Target", "Generation", "Such as", "Kernel", "AMD's releases", "Distributions' releases")
BORROWED = "An asterisk marks a release that runs the card on a sibling's code."
INTRODUCTION = f"""# Support matrix

Written by `rocmenv profiles --markdown` from `profiles/`. Nothing here has run on AMD hardware.

## Cards

A release is listed where its runtime accepts the card and its math libraries hold code for it.
{BORROWED} "Kernel" is the oldest that rocmenv leaves the card on.
`rocmenv profiles GPU` gives the known faults and the sources.
"""
CHECKED = """
## Releases

| Checked | Meaning |
|---|---|
| `installed` | The tests install the real packages |
| `stand-in` | The tests install from a local repository with the vendor's layout and package names |
| `documented` | Taken from public documents and indexes only |

A release that is `on-request` is installed only when `--rocm` names it.
"""


def print_matrix(catalog: Catalog) -> None:
    print_table(HEADINGS, map(_cells, support_matrix(catalog)))
    say(f"{BORROWED} For one card's routes here, with reasons: rocmenv profiles GPU")


def matrix_page(catalog: Catalog) -> str:
    groups = itertools.groupby(
        releases_by_age(catalog),
        key=lambda release: (release.channel, ", ".join(release.systems), release.standing, f"`{release.checked}`"),
    )
    releases = (
        (", ".join(each.name if each.name == each.rocm else f"{each.name} ({each.rocm})" for each in group), *shared)
        for shared, group in groups
    )
    return "\n".join(
        (
            INTRODUCTION,
            _markdown(HEADINGS, map(_cells, support_matrix(catalog))),
            CHECKED,
            _markdown(("Releases", "Channel", "Packages for", "Standing", "Checked"), releases),
        )
    )


def _cells(row: Row) -> tuple[str, ...]:
    served = (", ".join(names) or "none" for names in (row.amd, row.distro))
    return (row.target, row.generation, ", ".join(row.examples), row.kernel or "", *served)


def _markdown(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (f"| {' | '.join(cells)} |".replace("*", r"\*") for cells in rows)
    return "\n".join((f"| {' | '.join(headings)} |", "|---" * len(headings) + "|", *lines))
