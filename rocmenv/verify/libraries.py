"""The first two rungs: the libraries load and are of one release, and they hold code for the card."""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence

import msgspec

from rocmenv.verify.byte_range import DamagedError
from rocmenv.verify.coverage import CodeSet, Need, code_rung
from rocmenv.verify.files import LocalFiles
from rocmenv.verify.gpu_code import Files, read_code_sets
from rocmenv.verify.profile import library_name, load_profile
from rocmenv.verify.results import DOCTOR, Rung, listed
from rocmenv.verify.session import CommandResult, Session
from rocmenv.verify.subject import Subject

_LIST = 'for stem; do stat -L -c "%d:%i %n" -- "$stem".so "$stem".so.*; done 2>/dev/null'
# As ldd does, but starting from a name, so that the loader searches as it would for a program.
_TRACE = 'LD_PRELOAD="$LD_PRELOAD $1" LD_TRACE_LOADED_OBJECTS=1 exec /bin/sh'
_LOADED = re.compile(r"(?:(\S+) => )?(/.*) \(0x[0-9a-f]+\)")


class Libraries(msgspec.Struct, frozen=True):
    rung: Rung
    # The file that the loader takes for each of the environment's libraries.
    loaded: dict[str, str]
    # Those that a new program can be linked to.
    linkable: frozenset[str]


def resolve_libraries(subject: Subject, session: Session) -> Libraries:
    profile, prefix = load_profile(), subject.environment.prefix
    stems = [f"{prefix}/{folder}/{name}" for folder in profile.library_directories for name in profile.libraries]
    own = _identities(session.run(["sh", "-c", _LIST, "sh", *stems]))
    sonames = _sonames(own)
    lacking = bool(subject.release and subject.release.lacks)
    problems = [
        f"{name} is not in {prefix}"
        for name, library in profile.libraries.items()
        if name not in sonames and subject.includes(library.needed_from) and not (lacking and library.code)
    ]
    used: dict[str, list[str]] = {}
    for soname in sonames.values():
        trace = session.run(["sh", "-c", _TRACE, "sh", soname])
        problems += _unresolved(soname, trace)
        for found in filter(None, map(_LOADED.fullmatch, trace.lines)):
            if library_name(found[2]) in profile.libraries:
                used.setdefault(library_name(found[2]), []).append(found[2])
    paths = list(dict.fromkeys(path for each in used.values() for path in each))
    identities = _identities(session.run(["stat", "-L", "-c", "%d:%i %n", "--", *paths]))
    # AMD's wheels spread one release over several folders of the virtual environment.
    home = subject.environment.variables.get("VIRTUAL_ENV")
    foreign = [
        path
        for path in paths
        if identities.get(path) not in own.values() and not (home and path.startswith(f"{home}/"))
    ]
    doubled = [each for each in used.values() if len(set(map(posixpath.basename, each))) > 1]
    mixed = [f"{path} is loaded, which is not this environment's" for path in foreign]
    mixed += [f"two releases are in use: {listed(each)}" for each in doubled]
    problems = list(dict.fromkeys(problems + mixed))
    loaded = {name: used[name][0] for name in sonames if name in used}
    linkable = frozenset(library_name(path) for path in own if path.endswith(".so"))
    if problems:
        rung = Rung("libraries", "failed", listed(problems, 2), DOCTOR, evidence=tuple(problems))
        return Libraries(rung, loaded, linkable)
    message = f"{len(loaded)} libraries load, all from {prefix}"
    return Libraries(Rung("libraries", "passed", message, evidence=tuple(paths)), loaded, linkable)


def check_code(subject: Subject, session: Session, loaded: Mapping[str, str], needs: Sequence[Need]) -> list[Rung]:
    if not needs:
        return [Rung("code", "not-run", "there is no card to look for")]
    # Reading through the shell works anywhere, but takes a process for each bundle.
    files: Files = session if subject.environment.kind == "container" else LocalFiles()
    code_sets: list[CodeSet] = []
    for name, path in loaded.items():
        try:
            if load_profile().libraries[name].code:
                code_sets += read_code_sets(session.real_path(path), files, subject.variables)
        except (DamagedError, OSError) as error:
            return [Rung("code", "failed", f"cannot read {path}: {error}", "reinstall the package that holds it")]
    return [code_rung(code_sets, need, f"rocmenv install --gpu {need.card}") for need in needs]


def _identities(listing: CommandResult) -> dict[str, str]:
    """The device and inode behind each path."""
    entries = (line.partition(" ") for line in os.fsdecode(listing.stdout).splitlines())
    return {path: identity for identity, _, path in entries}


def _sonames(own: Mapping[str, str]) -> dict[str, str]:
    """The soname that programs ask for, by library.

    Of several, that is the one which they are linked to now, or else the newest.
    """
    linked = {identity for path, identity in own.items() if path.endswith(".so")}
    ranked = sorted(
        (identity in linked, int(found[2] or -1), found[0])
        for path, identity in own.items()
        if (found := re.fullmatch(r"(.+)\.so(?:\.(\d{1,9}))?", posixpath.basename(path)))
    )
    chosen = {library_name(soname): soname for _, _, soname in ranked}
    return {name: chosen[name] for name in load_profile().libraries if name in chosen}


def _unresolved(soname: str, trace: CommandResult) -> list[str]:
    missing = [line.split()[0] for line in trace.lines if line.endswith("=> not found")]
    problems = [f"{soname} needs {name}, which is not found" for name in missing]
    problems += [line for line in trace.lines + trace.error_lines if re.search(r"version `.*' not found", line)]
    if trace.status:
        return [*problems, f"loading {soname} {trace.describe_failure(trace.error_lines)}"]
    reasons = re.findall(
        rf"'{re.escape(soname)}' from LD_PRELOAD cannot be preloaded \((.*)\)", "\n".join(trace.error_lines)
    )
    return problems + [f"{soname} does not load: {reason}" for reason in reasons]
