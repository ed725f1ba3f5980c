"""What a report may keep of addresses, apt's sources and kernel parameters. All that is not listed here is dropped."""

import itertools
import re
from collections.abc import Iterable
from urllib.parse import urlsplit

import msgspec

from rocmenv.catalog.model import Catalog
from rocmenv.machine.model import AptSource
from rocmenv.machine.sources import MOVING_SUITES
from rocmenv.machine.text import quoted_words

_MODULES = r"amdgpu|radeon|(amd)?ttm|amdkfd|amdkcl|vfio[\w-]*|firmware_class|nvidia[\w-]*|nouveau"
_PARAMETER = re.compile(
    rf"(({_MODULES})\.[\w-]+|(amd_|intel_)?iommu[\w.]*|pci(e_\w+)?|[\w.]*blacklist|mem_encrypt|lockdown|nomodeset"
    r"|module\.sig_enforce|numa_balancing|systemd\.unified_cgroup_hierarchy)(=.*)?|ro|rw|quiet|splash"
    r"|(root|resume)=redacted"
)
_ADDRESS = re.compile(r"([\w+.-]+:)(?://(.*@)?([^/?#]*))?([^?#]*).*", re.DOTALL)
# Words by which the reader tells the system's own archive, and the hosts that mean nothing to anybody.
_PATH_WORDS = ("", ".", "pub", "mirror", "mirrors", "linux", "latest", "etc", "apt", "debian.list", "ubuntu.list")
_HOSTS = ("", "localhost", "127.0.0.1", "mirror.example")
_POCKET = r"(-(updates|security|backports|proposed|proposed-updates|backports-sloppy))?"


def kept_command_line(text: str) -> str:
    """The kernel's command line with only the parameters that bear on GPUs.

    One word, "redacted", stands for all that was dropped. What follows -- is for init, and is dropped too.
    """
    words = [re.sub(r"^(root|resume)=.*", r"\1=redacted", word) for word in quoted_words(text)]
    kept = list(filter(_PARAMETER.fullmatch, itertools.takewhile(lambda word: word != "--", words)))
    return " ".join(kept if kept == words else [*kept, "redacted"]) + "\n"


def kept_module_options(text: str) -> str:
    """The lines of a modprobe.d file that set options for GPU modules, or blacklist them."""
    lines = (line.partition("#")[0].strip() for line in text.replace("\\\n", "").splitlines())
    return "".join(f"{line}\n" for line in lines if re.fullmatch(rf"(options|blacklist)\s+({_MODULES})(\s.*)?", line))


class Addresses:
    """Redacts addresses, keeping only the hosts and words that the profiles know.

    Every other word gets a stand-in, the same one each time, so that sources can still be compared.
    """

    def __init__(self, catalog: Catalog, suite: str | None) -> None:
        """`suite` is what the system calls itself, which for a derivative is in no profile."""
        profiles = msgspec.json.encode(catalog).decode()
        known = [urlsplit(url) for url in re.findall(r'https?://[^\s"\\]+', profiles)]
        distributions = {system.distribution for system in catalog.systems.values()}
        self.vendors = {url.netloc for url in known}
        self._own_domain = re.compile(rf"([\w-]+\.)*({'|'.join(distributions)})\.(org|com)|ppa\.launchpad\w*\.net")
        self._words = {*_PATH_WORDS, *(word for url in known for word in url.path.split("/") if not word.isdigit())}
        self._words |= {name + end for name in distributions for end in ("", "-security")}
        self._names = set(re.findall(r'"([a-z][a-z0-9-]*)"', profiles)) | {*MOVING_SUITES, "./", suite}
        self._stand_ins: dict[str, dict[str, str]] = {}

    def kept(self, address: str) -> str:
        """The address as a report keeps it. A login becomes the word "login", and a query is dropped."""
        found = _ADDRESS.fullmatch(address)
        if not found:
            return self._stand_in("path", address)
        scheme, login, host, path = found.groups()
        is_vendors = host in self.vendors
        words = []
        for word in path.split("/"):
            is_vendors = is_vendors or word in self.vendors
            is_version = is_vendors and re.fullmatch(r"\d{1,2}(\.\d{1,2}){1,2}", word)
            is_known = word in self._words or word in self.vendors or is_version
            words.append(word if is_known else self._stand_in("path", word))
        place = "" if host is None else f"//{'login@' if login else ''}{self._host(host)}"
        return scheme + place + "/".join(words)

    def kept_name(self, name: str) -> str:
        """A suite or a component as a report keeps it. In a flat repository the suite is a path."""
        is_known = re.sub(f"{_POCKET}$", "", name, count=1) in self._names
        return name if is_known else self._stand_in("name", name) + ("/" if name.endswith("/") else "")

    def kept_source(self, source: AptSource) -> AptSource:
        return msgspec.structs.replace(
            source,
            uri=self.kept(source.uri),
            suite=self.kept_name(source.suite),
            components=tuple(map(self.kept_name, source.components)),
        )

    def _host(self, host: str) -> str:
        if host in self.vendors or host in _HOSTS or self._own_domain.fullmatch(host):
            return host
        return ("security." if host.startswith("security.") else "") + self._stand_in("server", host)

    def _stand_in(self, kind: str, word: str) -> str:
        given = self._stand_ins.setdefault(kind, {})
        return given.setdefault(word, f"{kind}{len(given) + 1}")


def sources_text(path: str, sources: Iterable[AptSource]) -> str:
    """Writes a file's sources anew from what the reader took of them, so that no other option or field is left."""
    entries = []
    for each in sources:
        options = {"Signed-By": each.signed_by, "Trusted": "yes" if each.trusted else None}
        if path.endswith(".sources"):
            fields = {"Types": "deb", "URIs": each.uri, "Suites": each.suite, "Components": " ".join(each.components)}
            entries.append("".join(f"{name}: {value}\n" for name, value in (fields | options).items() if value))
        else:
            given = " ".join(f"{name.lower()}={value}" for name, value in options.items() if value)
            entries.append(
                " ".join(filter(None, ["deb", given and f"[{given}]", each.uri, each.suite, *each.components]))
            )
    return "".join(f"{entry}\n" for entry in entries)
