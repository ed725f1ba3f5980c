"""Holds an apt transaction to a lock's versions and hashes.

The versions reach apt as preferences, so a lock decides how old a package is and never whether it is installed.
"""

from __future__ import annotations

import contextlib
import re
import tempfile
from collections.abc import Iterator
from typing import Any

from . import apt
from .dpkg import DpkgPackage, read_packages
from .filesystem import read_text
from .step import StepError, attempt

OPTION = "--option=Dir::Etc::Preferences="
RELOCK = "if the sources have moved on for good, install without the lock and lock again"
FEW = 5


@contextlib.contextmanager
def own_preferences() -> Iterator[None]:
    """Makes apt read a file that `simulate` fills. No other run of apt sees it, and none finds it after a crash."""
    with tempfile.NamedTemporaryFile(prefix="rocmenv-") as file:
        apt.APT_GET.append(OPTION + file.name)
        try:
            yield
        finally:
            apt.APT_GET.remove(OPTION + file.name)


def replacements(locked: dict[str, Any] | None, packages: dict[str, DpkgPackage]) -> list[str]:
    """apt's arguments for the installed packages that the plan replaces."""
    versions = {name: locked["exact"][name]["version"] for name in locked["replace"]} if locked else {}
    names = [name for name, version in versions.items() if name in packages and packages[name].version != version]
    return ["--allow-downgrades", *(f"{name}={versions[name]}" for name in names)] if names else []


def simulate(arguments: list[str], locked: dict[str, Any]) -> apt.Transaction:
    """Returns the transaction with as many of the locked versions as can be had. Refuses if an exact one cannot."""
    before = {name: package for name, package in read_packages().items() if package.present}
    # No installed package is pinned, so apt changes one only where a new package needs that.
    exact = {name: pin for name, pin in locked["exact"].items() if name not in before}
    preferred = {name: pin for name, pin in locked["preferred"].items() if name not in before}
    offered = _offered_hashes({**locked["preferred"], **locked["exact"]})
    try:
        _prefer({**_without_strays(preferred, locked["preferred"], before), **exact})
        transaction = apt.simulate(arguments, may_remove=())
    except StepError:
        _refuse_if(_absent([name for name in locked["replace"] if name in before], locked, offered), "no source has")
        _prefer(exact)
        transaction = _simulate_exact(arguments, _absent(list(exact), locked, offered))
    _require_locked(transaction, locked, offered)
    _require_no_other_downgrade(transaction, locked, before)
    return transaction


def deviations(locked: dict[str, Any], packages: dict[str, DpkgPackage]) -> list[str]:
    """A note on the packages that are installed at another version than the preferred one."""
    present = {name: package.version for name, package in packages.items() if package.present}
    others = [name for name, pin in locked["preferred"].items() if present.get(name, pin["version"]) != pin["version"]]
    return [f"these follow this host and its archive, and differ from the lock: {_few(others)}"] if others else []


def _without_strays(
    wanted: dict[str, Any], preferred: dict[str, Any], before: dict[str, DpkgPackage]
) -> dict[str, Any]:
    """Leaves out what shares its locked version with a package that the host has at another, as libc6-dev may."""
    left = {
        pin["version"] for name, pin in preferred.items() if name in before and before[name].version != pin["version"]
    }
    return {name: pin for name, pin in wanted.items() if pin["version"] not in left}


def _simulate_exact(arguments: list[str], absent: list[str]) -> apt.Transaction:
    try:
        return apt.simulate(arguments, may_remove=())
    except StepError as error:
        if error.fields["code"] == "apt-unresolvable" and "Unable to locate" not in str(error):
            _refuse_if(absent, "no source has")
        raise


def _prefer(pins: dict[str, Any]) -> None:
    """Writes the pins, and after them the machine's own preferences, in whose place apt reads this file."""
    own = apt.configured_path("Dir::Etc::Preferences/f")
    stanzas = (f"Package: {name}\nPin: version {pin['version']}\nPin-Priority: 999\n\n" for name, pin in pins.items())
    path = next(each for each in apt.APT_GET if each.startswith(OPTION)).removeprefix(OPTION)
    with open(path, "w", encoding="utf-8") as file:
        file.write("".join(stanzas) + (read_text(own) or ""))


def _offered_hashes(pins: dict[str, Any]) -> dict[str, set[str]]:
    """The SHA-256 that the sources give each locked version. One that none has is left out."""
    shown = attempt(["apt-cache", "-o", "APT::Cmd::Pattern-Only=true", "show", *pins], log=False).stdout if pins else ""
    found: dict[str, set[str]] = {}
    for stanza in shown.split("\n\n"):
        fields = dict(re.findall(r"^(Package|Version|Filename|SHA256): (\S+)", stanza, re.MULTILINE))
        if "Filename" in fields and fields["Version"] == pins.get(fields["Package"], {}).get("version"):
            found.setdefault(fields["Package"], set()).add(fields.get("SHA256", ""))
    return found


def _absent(names: list[str], locked: dict[str, Any], offered: dict[str, set[str]]) -> list[str]:
    return [f"{name}={locked['exact'][name]['version']}" for name in names if name not in offered]


def _require_locked(transaction: apt.Transaction, locked: dict[str, Any], offered: dict[str, set[str]]) -> None:
    """apt checks each download against the index, and this checks the index against the lock."""
    exact, pins = locked["exact"], {**locked["preferred"], **locked["exact"]}
    moved = [
        name for name, version in transaction.install.items() if name in exact and version != exact[name]["version"]
    ]
    _refuse_if(_absent(moved, locked, offered), "no source has")
    _refuse_if([f"{name}={exact[name]['version']}" for name in moved], "what this host has installed rules out")
    differing = [
        f"{name}={version}"
        for name, version in transaction.install.items()
        if name in pins and pins[name]["version"] == version and pins[name]["sha256"]
        if offered.get(name) != {pins[name]["sha256"]}
    ]
    if differing:
        message = f"the archive's files differ from the SHA-256 in the lock for: {_few(differing)}"
        raise StepError("lock-unmet", message, "lock again only if you trust the source", refused=True)


def _require_no_other_downgrade(
    transaction: apt.Transaction, locked: dict[str, Any], before: dict[str, DpkgPackage]
) -> None:
    older = [
        name
        for name, version in transaction.install.items()
        if name in before and name not in locked["replace"]
        if not attempt(["dpkg", "--compare-versions", version, "lt", before[name].version], log=False).returncode
    ]
    if older:
        message = f"the locked versions would need a downgrade of this host's {_few(older)}"
        raise StepError("lock-unmet", message, "install the lock as a container: --kind container", refused=True)


def _refuse_if(versions: list[str], why: str) -> None:
    if versions:
        raise StepError("lock-unmet", f"{why} these locked versions: {_few(versions)}", RELOCK, refused=True)


def _few(names: list[str]) -> str:
    return ", ".join(sorted(names)[:FEW]) + (f" and {len(names) - FEW} more" if len(names) > FEW else "")
