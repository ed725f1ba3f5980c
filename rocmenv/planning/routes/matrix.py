"""The support matrix: what the profiles say, whatever the machine."""

import itertools

import msgspec

from rocmenv.catalog.gpus import Target
from rocmenv.catalog.model import Catalog
from rocmenv.catalog.releases import Release
from rocmenv.planning.rules.cards import Card, why_no_rocm
from rocmenv.planning.rules.support import target_support
from rocmenv.versions import parse_version

EXAMPLES = 3


class Row(msgspec.Struct, frozen=True, kw_only=True):
    target: str
    generation: str
    examples: tuple[str, ...]
    kernel: str | None
    # Runs of AMD's releases such as "5.2.0 to 6.3.3", and the distributions' by name. An asterisk marks borrowed code.
    amd: tuple[str, ...]
    distro: tuple[str, ...]


def support_matrix(catalog: Catalog) -> tuple[Row, ...]:
    releases = [release for release in releases_by_age(catalog) if not release.lacks]
    return tuple(
        _row(target, [] if why_no_rocm(Card(target), catalog) else releases)
        for target in sorted(catalog.targets.values(), key=lambda target: int(target.name.removeprefix("gfx"), 16))
    )


def releases_by_age(catalog: Catalog) -> list[Release]:
    return sorted(catalog.releases.values(), key=lambda release: (release.channel, parse_version(release.rocm)))


def _row(target: Target, releases: list[Release]) -> Row:
    def mark(release: Release) -> str | None:
        support = target_support(release, target)
        return None if support is None else "*" if support.borrowed else ""

    from_amd = (release for release in releases if release.channel == "amd")
    runs = [(how, [release.name for release in run]) for how, run in itertools.groupby(from_amd, key=mark)]
    return Row(
        target=target.name,
        generation=target.generation,
        examples=(target.names or tuple(chip.name for chip in target.chips))[:EXAMPLES],
        kernel=target.kernel.minimum if target.kernel else None,
        amd=tuple(" to ".join(dict.fromkeys((run[0], run[-1]))) + how for how, run in runs if how is not None),
        distro=tuple(
            release.name + how
            for release in releases
            if release.channel == "distro" and (how := mark(release)) is not None
        ),
    )
