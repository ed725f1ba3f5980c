"""The vendor's apt sources that something else added, with their keys and pins."""

import re
from urllib.parse import urlsplit

from rocmenv.catalog.model import Catalog
from rocmenv.catalog.releases import Driver, Release
from rocmenv.machine.inspection.model import VendorSource
from rocmenv.machine.model import AptSource, Machine
from rocmenv.machine.root import Root
from rocmenv.machine.sources import fetched_release
from rocmenv.machine.text import without_comments
from rocmenv.openpgp import BEGIN, expired_on, split_keys


def read_vendor_sources(root: Root, machine: Machine, catalog: Catalog) -> tuple[VendorSource, ...]:
    offers: list[Release | Driver] = [*catalog.releases.values(), *catalog.drivers.values()]
    hosts = {urlsplit(each.url).netloc for offer in offers for each in offer.systems.values() if each.url}
    vendors = [source for source in machine.apt.sources if hosts & set(re.split("[/@]", source.uri))]
    places = [(source.path, source.uri, source.suite) for source in vendors]
    has_lists = bool(vendors) and any(fetched_release(root, source) for source in machine.apt.sources)
    return tuple(
        VendorSource(
            path=source.path,
            line=_line_of(root, source, repeat=places[:index].count(places[index])),
            uri=source.uri,
            suite=source.suite,
            components=source.components,
            signed_by="its own text" if BEGIN in (source.signed_by or "") else source.signed_by,
            keys=None if source.trusted else _trusted_keys(root, source),
            fetched=bool(fetched_release(root, source)) if has_lists else None,
        )
        for index, source in enumerate(vendors)
    )


def read_pinned_origins(root: Root, catalog: Catalog) -> tuple[str, ...]:
    directory = "/etc/apt/preferences.d"
    names = [name for name in root.names(directory) if re.fullmatch(r"[\w-]+|[\w.-]+\.pref", name)]
    paths = ["/etc/apt/preferences", *(f"{directory}/{name}" for name in names)]
    text = "".join(root.text(path, without_comments) for path in paths)
    return tuple(sorted({each.origin for each in catalog.releases.values() if each.origin and each.origin in text}))


def _line_of(root: Root, source: AptSource, repeat: int) -> int | None:
    """The number of the line that holds a source. `repeat` counts the equal sources before it in the file."""
    lines = enumerate(root.text(source.path).split("\n"), 1)
    words = {
        number: line.partition("#")[0].replace(":", ": ", line.startswith("URIs")).split() for number, line in lines
    }
    numbers = [number for number, each in words.items() if source.uri in each and each[0] != "deb-src"]
    exact = [number for number in numbers if source.suite in words[number]] or numbers
    return exact[min(repeat, len(exact) - 1)] if exact else None


def _trusted_keys(root: Root, source: AptSource) -> dict[str, str | None] | None:
    """The fingerprints that apt trusts for a source, each with its day of expiry if past. None if unknown."""
    if source.signed_by and BEGIN in source.signed_by:
        # deb822 writes an empty line as a dot.
        return _keys_in(re.sub(r"(?m)^\s*\.\s*$", "", source.signed_by).encode())
    paths = re.findall(r"/[^\s,]+", source.signed_by or "")
    if not paths:
        shared = "/etc/apt/trusted.gpg.d"
        paths = ["/etc/apt/trusted.gpg", *(f"{shared}/{name}" for name in root.names(shared))]
    # A partial copy of a machine has no keys at all, which says nothing about the machine.
    if not any(root.exists(path.rpartition("/")[0]) for path in paths[-1:]) or paths == ["/etc/apt/trusted.gpg"]:
        return None
    keys: dict[str, str | None] = {}
    for path in filter(root.exists, paths):
        data = root.data(path)
        if data is None:
            return None
        # apt takes armor only from a file with this ending.
        keys |= _keys_in(data) if (BEGIN.encode() in data) == path.endswith(".asc") else {}
    return keys


def _keys_in(data: bytes) -> dict[str, str | None]:
    try:
        return {fingerprint: expired_on(fingerprint, key) for fingerprint, key in split_keys(data).items()}
    except ValueError:
        return {}
