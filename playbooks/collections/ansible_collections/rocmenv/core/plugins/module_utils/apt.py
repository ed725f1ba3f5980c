"""Runs apt: every transaction is simulated first, and its failures are told apart."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from .apt_lock import attempt_when_unlocked, lost_race, wait_for_locks, when_unlocked
from .dpkg import DpkgPackage, read_packages, was_interrupted
from .journal import JournalFile
from .step import StepError, attempt, run

APT_GET = [
    "apt-get", "--quiet", "--yes", "--no-install-recommends",
    # Without this, apt reads a name that it does not know as a regular expression.
    "-o", "APT::Cmd::Pattern-Only=true",
    "-o", "APT::Install-Suggests=false",
    "-o", "APT::Get::AutomaticRemove=false",
    # apt would wait unseen, and then carry out a transaction that nobody has simulated.
    "-o", "DPkg::Lock::Timeout=0",
    "-o", "Dpkg::Use-Pty=false",
    "-o", "Dpkg::Options::=--force-confdef",
    "-o", "Dpkg::Options::=--force-confold",
]  # fmt: skip
STALL_SECONDS = 20
# Its groups are the address and the reason.
FETCH_FAILURE = re.compile(r"^Err:\d+ (\S+) .*\n(.*)", re.MULTILINE)


class Transaction(NamedTuple):
    """What apt's simulation says that it would do."""

    # The new version of each package that is installed or replaced.
    install: dict[str, str]
    remove: list[str]


def wait_for_dpkg(journal: JournalFile, check_mode: bool) -> dict[str, DpkgPackage]:
    """Waits for dpkg's locks, and returns its database.

    If rocmenv's own dpkg was interrupted, that is finished first. Anybody else's interruption is refused.
    """
    ours = journal.data.get("dpkg_running")
    wait_for_locks()
    packages = read_packages()
    if ours and not check_mode:
        _recover(journal)
        return read_packages()
    if not ours and was_interrupted(packages):
        raise StepError(
            "dpkg-unfinished",
            "an earlier package installation, not rocmenv's, was left unfinished",
            "sudo dpkg --configure -a && sudo apt-get install --fix-broken",
            refused=True,
        )
    return packages


def use_only_files(files: Iterable[str]) -> None:
    """Makes apt know only these package files and what is installed, for the rest of this step."""
    APT_GET.extend(f"--option=Dir::Etc::{name}=/dev/null" for name in ("SourceList", "SourceParts"))
    APT_GET.extend(f"--option=Dir::Cache::{name}=" for name in ("pkgcache", "srcpkgcache"))
    APT_GET.extend(f"--with-source={file}" for file in files)


def use_only_sources(parts: str, lists: str) -> None:
    """Makes apt know only the sources in this directory, with lists of their own, for the rest of this step."""
    settings = {
        "Dir::Etc::SourceList": "/dev/null",
        "Dir::Etc::SourceParts": parts,
        "Dir::State::lists": lists,
        "Dir::Cache::pkgcache": f"{lists}.bin",
        "Dir::Cache::srcpkgcache": "",
        # A machine that is fed by hand may have had these turned on.
        "APT::Get::AllowUnauthenticated": "false",
        "Acquire::AllowInsecureRepositories": "false",
    }
    APT_GET.extend(f"--option={name}={value}" for name, value in settings.items())


def apt_get_with_timeout() -> list[str]:
    """The apt-get command for downloads, with a timeout unless the machine sets its own.

    By itself apt waits many minutes for a stalled server.
    """
    settings = run(["apt-config", "dump", "Acquire"], log=False).lower()
    return APT_GET if "::timeout " in settings else [*APT_GET, "-o", f"Acquire::http::Timeout={STALL_SECONDS}"]


def refresh_lists() -> dict[str, str]:
    """Runs apt-get update, and returns the sources that failed, with apt's reason.

    It does not raise, because somebody else's broken source must not stop the install.
    """
    output = attempt_when_unlocked([*apt_get_with_timeout(), "update"]).stdout
    return {uri.rstrip("/"): why.strip() for uri, why in FETCH_FAILURE.findall(output)}


def simulate(arguments: Sequence[str], *, may_remove: Collection[str]) -> Transaction:
    """Returns what `apt-get install` would do. Refuses to change a held package or the running kernel.

    It also refuses to remove anything beyond `may_remove`.
    """
    done = attempt([*APT_GET, "--simulate", "install", *arguments])
    if on_hold := re.search(r"^The following held packages will be changed:\n((?: .*\n)+)", done.stdout, re.MULTILINE):
        names = " ".join(on_hold[1].split())
        message = f"apt would have to change what you have put on hold: {names}"
        raise StepError("apt-unresolvable", message, f"to allow it: sudo apt-mark unhold {names}", refused=True)
    if done.returncode:
        raise StepError(
            "apt-unresolvable",
            f"apt cannot make this change: {error_summary(done.stdout)}",
            f"see why with: apt-get --simulate install {' '.join(arguments)}",
            refused=True,
        )
    transaction = Transaction(
        install=dict(re.findall(r"^Inst (\S+) (?:\[\S+\] )?\((\S+) ", done.stdout, re.MULTILINE)),
        remove=re.findall(r"^(?:Remv|Purg) (\S+)", done.stdout, re.MULTILINE),
    )
    unplanned = sorted(set(transaction.remove) - set(may_remove))
    if unplanned:
        raise StepError(
            "unplanned-removal",
            f"apt would remove {', '.join(unplanned)}, which the plan did not list",
            "remove them yourself if they are not needed, or keep ROCm apart with: rocmenv install --container",
            refused=True,
        )
    replaced = re.findall(r"^Inst (\S+) \[", done.stdout, re.MULTILINE)
    for name in (*replaced, *transaction.remove):
        if name.startswith(("linux-image-", "linux-binary-", "linux-modules-")) and _is_running_kernel(name):
            message = f"apt would remove or replace {name}, the running kernel"
            raise StepError("running-kernel", message, "boot another kernel first", refused=True)
    return transaction


def commit(journal: JournalFile, arguments: Sequence[str], *, may_remove: Collection[str] = ()) -> None:
    """Runs a transaction that was simulated. If dpkg is left unfinished, the journal says that it was our doing."""
    was_running = bool(journal.data.get("dpkg_running"))

    def start() -> subprocess.CompletedProcess[str]:
        _note_dpkg_running(journal, True)
        done = attempt([*APT_GET, "install", *arguments])
        # After a lost race, what is unfinished is the winner's work.
        failed = bool(done.returncode) and was_interrupted(read_packages())
        _note_dpkg_running(journal, was_running if lost_race(done) else failed)
        return done

    done = when_unlocked(start, after_waiting=lambda: simulate(arguments, may_remove=may_remove))
    if done.returncode:
        hint = "mend the cause, then run the same command again"
        raise StepError("dpkg-failed", f"the package manager failed: {error_summary(done.stdout)}", hint)


def finish_removals() -> None:
    """Removes the packages whose removal was interrupted."""
    abandoned = [each.dpkg_name for each in read_packages().values() if each.unfinished and each.status[0] in "rp"]
    if abandoned:
        attempt_when_unlocked(["dpkg", "--remove", "--force-remove-reinstreq", *abandoned])


def damaged_packages(packages: dict[str, DpkgPackage]) -> list[str]:
    """The packages that were interrupted while being unpacked. dpkg would configure them, and leave them broken."""
    return [name for name, package in packages.items() if package.status[2:] == "R" or package.status[1] == "H"]


def automatic_packages() -> set[str]:
    return set(run(["apt-mark", "showauto"], log=False).split())


def mark(how: str, names: Iterable[str]) -> None:
    names = sorted(names)
    if names:
        run(["apt-mark", how, *names])


def archive_directory() -> str:
    return configured_path("Dir::Cache::archives/d")


def configured_path(setting: str) -> str:
    return run(["apt-config", "shell", "PATH", setting], log=False).split("'")[1]


def error_summary(output: str) -> str:
    """The lines of apt's, dpkg's or dkms's output that name the cause."""
    causes = re.findall(r"^(?:E: |Error! |dpkg: error |.* : (?:Depends|Conflicts|Breaks): ).*", output, re.MULTILINE)
    lines = [line.strip().removeprefix("E: ") for line in causes] or output.strip().splitlines()[-1:]
    return "; ".join(list(dict.fromkeys(lines))[:3])


def _note_dpkg_running(journal: JournalFile, running: bool) -> None:
    journal.data["dpkg_running"] = running
    journal.save()


def _is_running_kernel(package: str) -> bool:
    return package.removesuffix("-unsigned").endswith("-" + os.uname().release)


def _recover(journal: JournalFile) -> None:
    # This fails while dependencies are missing, and still replays dpkg's own journal, which apt insists on.
    attempt_when_unlocked(["dpkg", "--force-confdef", "--force-confold", "--configure", "--pending"])
    finish_removals()
    packages = read_packages()
    commit(journal, ["--fix-broken", "--no-remove", "--reinstall", *damaged_packages(packages)])
    held = journal.data["packages"]
    mark("auto", (name for name in held if held[name].get("automatic") and name in packages and packages[name].present))
