"""What dpkg has installed.

The status file runs to megabytes. Picking the few fields directly is several times faster than python-debian.
"""

import re

from rocmenv.machine.model import SETTLED, Package
from rocmenv.machine.root import Root
from rocmenv.machine.text import numbers_among

MAX_STATUS_MB = 32
ABSENT = ("not-installed", "config-files")
_FIELD = re.compile(rb"\n((?:Package|Status|Version|Architecture|Source|Auto-Installed):[^\r\n]*|(?=\r?\n))")
_NAME_AND_VALUE = re.compile(r"^([\w-]+):[ \t]*(\S(?:.*\S)?)", re.MULTILINE)

Stanza = dict[str, str]


class Database:
    def __init__(self, root: Root) -> None:
        self._root = root
        self._stanzas = _read_stanzas(root, "/var/lib/dpkg/status")
        own = (stanza.get("Architecture") for stanza in self._stanzas if stanza["Package"] == "dpkg")
        self.architecture = next(own, None)

    def packages(self) -> dict[str, Package]:
        marks = _read_stanzas(self._root, "/var/lib/apt/extended_states")
        automatic = {self._key(stanza) for stanza in marks if stanza.get("Auto-Installed") == "1"}
        packages = {}
        for stanza in self._stanzas:
            words = stanza.get("Status", "").split()
            if len(words) != 3 or words[2] in ABSENT:
                continue
            key = self._key(stanza)
            packages[key] = Package(
                version=stanza.get("Version", ""),
                status=words[2],
                held=words[0] == "hold",
                automatic=key in automatic,
                source=stanza.get("Source", "").partition(" ")[0] or None,
            )
        return packages

    def unfinished(self) -> bool:
        """Whether dpkg has left work undone.

        apt refuses to work while dpkg's own journal holds entries, so they count too.
        """
        states = {tuple(stanza.get("Status", "").split()[1:]) for stanza in self._stanzas}
        broken = any(len(state) == 2 and (state[0] != "ok" or state[1] not in SETTLED + ABSENT) for state in states)
        return broken or bool(numbers_among(self._root.names("/var/lib/dpkg/updates")))

    def _key(self, stanza: Stanza) -> str:
        architecture = stanza.get("Architecture", "all")
        native = architecture in ("all", self.architecture or "amd64")
        return stanza["Package"] if native else f"{stanza['Package']}:{architecture}"


def _read_stanzas(root: Root, path: str) -> list[Stanza]:
    blocks = (root.data(path, _wanted_fields, MAX_STATUS_MB) or b"").decode(errors="replace").split("\n\n")
    return [stanza for block in blocks if "Package" in (stanza := dict(_NAME_AND_VALUE.findall(block)))]


def _wanted_fields(data: bytes) -> bytes:
    return b"\n".join(_FIELD.findall(b"\n" + data.removeprefix(b"\xef\xbb\xbf"))).strip() + b"\n"
