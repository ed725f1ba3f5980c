"""apt's sources in both of their formats, and which of them carries the system itself."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from rocmenv.catalog.systems import SystemProfile
from rocmenv.machine.model import AptSource
from rocmenv.machine.root import Root
from rocmenv.machine.system import read_codename
from rocmenv.machine.text import only_lines, without_comments

PARTS_DIRECTORY = "/etc/apt/sources.list.d"
LISTS_DIRECTORY = "/var/lib/apt/lists"
MAX_SOURCES = 1000
DISABLED = ("no", "false", "0", "off", "without", "disable")
# Suites whose meaning moves. They can only be the base of the system that follows them.
MOVING_SUITES = ("stable", "oldstable", "oldoldstable", "testing", "unstable", "sid", "devel")
# Only a whole archive has these beside main.
ARCHIVE_COMPONENTS = {"contrib", "non-free", "non-free-firmware", "restricted", "universe", "multiverse"}
_ONE_LINE = re.compile(r"deb\s+(?:\[([^\]]*)\]\s*)?(cdrom:\[[^\]]*\]\S*|\S+)\s+(\S+)(.*)")
_release_fields = only_lines("Origin:|Codename:")


def read_sources(root: Root, architecture: str | None) -> tuple[AptSource, ...]:
    """The enabled sources of binary packages for this architecture, in apt's order."""
    parts = [name for name in root.names(PARTS_DIRECTORY) if re.fullmatch(r"\w[\w.:-]*\.(list|sources)", name)]
    sources: list[AptSource] = []
    for path in ["/etc/apt/sources.list", *(f"{PARTS_DIRECTORY}/{name}" for name in parts)]:
        parse = _parse_deb822 if path.endswith(".sources") else _parse_one_line
        found = islice(parse(path, root.text(path, without_comments)), MAX_SOURCES + 1)
        sources += [source for source, only in found if not only or (architecture or "amd64") in only]
        if len(sources) > MAX_SOURCES:
            root.refuse(f"apt has more than the limit of {MAX_SOURCES} sources")
    return tuple(sources)


def find_archive(root: Root, sources: tuple[AptSource, ...], base: str, system: SystemProfile) -> AptSource | None:
    """The source that carries the distribution itself.

    Third parties name their suites after the system's too, so the one with the most evidence is taken.
    """
    candidates = [
        source
        for source in sources
        if "main" in source.components
        and not source.uri.startswith("cdrom:")
        and not re.search(r"//security\.|-security/?$", source.uri)
    ]
    rated = [
        (rating, source)
        for source in candidates
        if is_suite_of(source.suite, system) and (rating := _rate(root, source, sources, base, system))
    ]
    if rated:
        return max(rated, key=lambda pair: pair[0])[1]
    # Parrot and Devuan publish their whole base under names of their own. Mint's own suite only adds to its base's.
    codename = read_codename(root)
    own = (source for source in candidates if source.suite == codename and not is_suite_of(source.suite, system))
    return next(
        (each for each in own if ARCHIVE_COMPONENTS & set(each.components) or _has_updates(each, sources)), None
    )


def is_suite_of(suite: str, system: SystemProfile) -> bool:
    """Whether Debian or Ubuntu itself may call the system so. A derivative's own name for it does not count."""
    return suite in (system.name, *system.aliases, *MOVING_SUITES)


def _has_updates(source: AptSource, sources: tuple[AptSource, ...]) -> bool:
    siblings = {other.suite for other in sources if other.uri == source.uri}
    return bool(siblings & {f"{source.suite}-updates", f"{source.suite}-backports"})


def _rate(root: Root, source: AptSource, sources: tuple[AptSource, ...], base: str, system: SystemProfile) -> int:
    """Scores the evidence that a source is the distribution's archive. 0 rules a source out."""
    own_file = source.path.rpartition("/")[2] in ("sources.list", f"{system.distribution}.sources")
    release = fetched_release(root, source)
    if "Origin" in release:
        # What the archive says of itself settles it. A mirror made with aptly or the like has an origin of its own.
        if release["Origin"].lower() == system.distribution:
            return 100 + (source.suite == base) if release.get("Codename", base) in (base, *system.aliases) else 0
        if not own_file:
            return 0
    own_key = f"{system.distribution}-archive" in (source.signed_by or "")
    has_updates = _has_updates(source, sources)
    own_path = re.search(rf"//[^/]+(/pub|/mirrors?|/linux)?/{system.distribution}/?$", source.uri) is not None
    own_path = own_path and "launchpad" not in source.uri
    own_components = len(set(source.components) & set(system.components)) > 1
    if not own_key and not has_updates:
        foreign_key = source.signed_by is not None and not own_file
        if foreign_key or not (own_components or own_path or (own_file and source.suite not in MOVING_SUITES)):
            return 0
    return 16 * own_key + 8 * has_updates + 4 * own_components + 2 * own_path + 2 * own_file + (source.suite == base)


def list_stem(source: AptSource) -> str:
    """How the names of the source's files in apt's lists begin."""
    address = re.sub(r"^[\w+.-]+:(//([^/]*@)?)?", "", unquote(source.uri)).rstrip("/")
    return f"{address}/dists/{source.suite}/".replace("_", "%5f").replace("~", "%7e").replace("/", "_")


def fetched_release(root: Root, source: AptSource) -> dict[str, str]:
    """Fields of the Release file from the last `apt update`, which apt names after its address."""
    stem = list_stem(source)
    text = "".join(
        root.text(f"{LISTS_DIRECTORY}/{stem}{name}", _release_fields, 8) for name in ("InRelease", "Release")
    )
    return {name: value.strip() for name, _, value in (line.partition(":") for line in text.splitlines())}


def _parse_one_line(path: str, text: str) -> Iterator[tuple[AptSource, list[str]]]:
    for line in text.splitlines():
        match = _ONE_LINE.fullmatch(line.partition("#")[0].strip())
        if not match:
            continue
        options = {name.lower(): value for name, _, value in (word.partition("=") for word in (match[1] or "").split())}
        uri, suite, *components = (word.strip('"') for word in (match[2], match[3], *match[4].split()))
        source = AptSource(
            path=path,
            uri=uri,
            suite=suite,
            components=tuple(components),
            signed_by=options.get("signed-by"),
            trusted=_is_yes(options.get("trusted", "")),
        )
        yield source, options.get("arch", "").replace(",", " ").split()


def _parse_deb822(path: str, text: str) -> Iterator[tuple[AptSource, list[str]]]:
    # Imported here because it is slow to load, and many machines have no such file.
    from debian.deb822 import Deb822

    for block in re.split(r"\n[ \t]*\n", text):
        stanza = Deb822(block.splitlines())
        if "deb" not in stanza.get("Types", "").split() or stanza.get("Enabled", "").strip().lower() in DISABLED:
            continue
        for uri in stanza.get("URIs", "").split():
            for suite in stanza.get("Suites", "").split():
                source = AptSource(
                    path=path,
                    uri=uri,
                    suite=suite,
                    components=tuple(stanza.get("Components", "").split()),
                    signed_by=stanza.get("Signed-By", "").strip() or None,
                    trusted=_is_yes(stanza.get("Trusted", "")),
                )
                yield source, stanza.get("Architectures", "").split()


def _is_yes(value: str) -> bool:
    return value.strip().lower() in ("yes", "true", "with", "on", "enable", "1")
