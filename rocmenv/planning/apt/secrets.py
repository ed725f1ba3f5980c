"""Keeps a mirror's password, and a token in its path, no more readable than where they were found."""

import re
from posixpath import basename, dirname
from typing import NamedTuple
from urllib.parse import unquote

from rocmenv.machine.model import Machine
from rocmenv.passwords import PLAIN, PRIVATE, without_passwords
from rocmenv.planning.apt.packages import HEADER
from rocmenv.planning.plan import Step
from rocmenv.planning.steps import HideSecrets

_ADDRESS = re.compile(r"^URIs: (\S+)", re.MULTILINE)
_LOGIN = re.compile(r"^URIs: (https?://)([^\s/]*)@(\S+)", re.MULTILINE)
# Our copies of the machine's own sources. A vendor's is named after its host, with dots.
_COPY = re.compile(r"rocmenv-[\w-]+\.sources|archive\.sources")


class Exposure(NamedTuple):
    path: str
    address: str


def with_login_apart(sources: dict[str, str]) -> dict[str, str]:
    """Moves each source's password into a file of apt's auth.conf.d, so that every user's apt can read the source."""
    files = {}
    for path, text in sources.items():
        found = _LOGIN.search(text)
        if found is None:
            files[path] = text
            continue
        name, _, password = map(unquote, found[2].partition(":"))
        if re.search(r"\s", name + password) or not (name and password):
            # auth.conf has no quotes, and apt passes over an entry without a password.
            files[path] = PRIVATE + text.removeprefix(PRIVATE)
            continue
        # A vendor's path changes with the system, so there the entry is for the mirror, up to the vendor's host.
        place = found[3].rstrip("/") if _COPY.fullmatch(basename(path)) else re.sub(r"/[\w-]+\.[a-z].*", "/", found[3])
        entry = f"machine {found[1]}{place} login {name} password {password}\n"
        files[f"/etc/apt/auth.conf.d/{basename(path).removesuffix('.sources')}.conf"] = PRIVATE + HEADER + entry
        files[path] = without_passwords(text)
    return files


def seems_written(path: str, text: str, machine: Machine) -> bool:
    """Whether a file of ours has this text. Of a private one, a user can tell only that it is there."""
    found = machine.own_files.get(path)
    return found == text or (found == PRIVATE and text.startswith(PRIVATE))


def may_hold_token(uri: str, machine: Machine) -> bool:
    """Whether an address from the machine's sources has a path that ordinary users cannot read there."""
    private = machine.probed.private_files
    theirs = (each for each in machine.apt.sources if not basename(each.path).startswith("rocmenv-"))
    public = {without_passwords(each.uri) for each in theirs if each.path not in private}
    return bool(private_sources(machine)) and not PLAIN.fullmatch(uri) and without_passwords(uri) not in public


def private_sources(machine: Machine) -> list[str]:
    """The files of somebody else's sources that only root may read."""
    paths = machine.probed.private_files
    return [path for path in paths if path.startswith("/etc/apt/") and not basename(path).startswith("rocmenv-")]


def exposures(machine: Machine) -> list[Exposure]:
    """Each place where everybody can read a secret, as an earlier release or a later chmod leaves them."""
    private = machine.probed.private_files
    texts = [
        (path, path, text) for path, text in machine.own_files.items() if {path, dirname(path)}.isdisjoint(private)
    ]
    texts += [(path, path, text) for path, text in machine.image_sources.items()]
    if journal := machine.journals.get("machine"):
        place = f"{machine.probed.stores.get('machine')}/journal.json"
        texts += [(place, path, change.before or "") for run in journal.runs for path, change in run.files.items()]
    found = (
        Exposure(place, address)
        for place, path, text in dict.fromkeys(texts)
        for address in _ADDRESS.findall(text)
        if without_passwords(address) != address
        or (_COPY.fullmatch(basename(path)) and may_hold_token(address, machine))
    )
    return list(dict.fromkeys(found))


def hiding_steps(machine: Machine) -> tuple[Step, ...]:
    found = exposures(machine)
    step = HideSecrets(
        summary=f"Hide a mirror's password or token in {', '.join(dict.fromkeys(each.path for each in found))}",
        reason="every user can read it there",
        addresses=tuple(dict.fromkeys(each.address for each in found)),
    )
    return (step,) if found else ()
