"""Installs a package set for an owner."""

from __future__ import annotations

import fnmatch
import glob
import itertools
import os
import re
import shutil
from typing import Any

from ..module_utils import apt, locked_versions
from ..module_utils.alternatives import preserved_alternatives
from ..module_utils.apt_lock import attempt_when_unlocked
from ..module_utils.bundle import payload
from ..module_utils.bundled_archive import as_only_source
from ..module_utils.config_files import addresses_in, differing_files, put_files
from ..module_utils.dpkg import DpkgPackage, read_packages, with_dependencies
from ..module_utils.filesystem import delete_tree, read_text, remove_file, write_atomically
from ..module_utils.journal import JournalFile
from ..module_utils.journal_types import PackageChange
from ..module_utils.package_backup import keep_package
from ..module_utils.package_removal import owners_of, purge_configuration, removable, remove_packages
from ..module_utils.secrets import without_passwords
from ..module_utils.step import StepError, StepResult, attempt, run_step
from ..module_utils.tar import unpack

DOCUMENTATION = r"""
module: install_packages
short_description: Install apt packages with their sources, keys and pins
description:
  - Writes the package set's files, simulates the transaction, downloads everything and then installs. The journal
    records what the step's owner holds.
  - It refuses to remove a package or to replace the running kernel. A failure takes back the sources and packages that
    it added.
  - With a lock it installs the locked versions, and refuses a file whose SHA-256 is not the lock's.
  - With a bundle's host layer, that is apt's only source, and must be signed by the machine's archive keyring.
  - In check mode it reports whether a package is missing or to be upgraded, or a file differs. It does not simulate.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""

UNITS = {"B": 1, "kB": 10**3, "MB": 10**6, "GB": 10**9}
KEY_FAULTS = "EXPKEYSIG|KEYEXPIRED|Expired|NO_PUBKEY|Missing key|is not bound|BADSIG"
KEY_HINT = (
    "only its vendor can mend a key that is expired or too weak for this apt; try --kind venv or --channel distro"
)
NETWORK_HINT = "check the network and apt's proxy settings with: sudo apt-get update"


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    if step["locked"] and not check_mode:
        with locked_versions.own_preferences():
            return _converge(step, journal, check_mode)
    if step["archive"] and not check_mode:
        with as_only_source(step["archive"], os.path.join(journal.store, "cache", "archive")):
            return _converge(step, journal, check_mode)
    if check_mode or not step["bundle"]:
        return _converge(step, journal, check_mode)
    directory = os.path.join(journal.store, "cache", "packages")
    delete_tree(directory)
    os.makedirs(directory)
    try:
        with payload(step["bundle"]) as source:
            unpack(source, directory, under="packages/")
        apt.use_only_files(sorted(glob.glob(os.path.join(glob.escape(directory), "*.deb"))))
        return _converge(step, journal, check_mode)
    finally:
        delete_tree(directory)


def _converge(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    package_set = step["package_set"]
    packages = apt.wait_for_dpkg(journal, check_mode)
    wanted = [
        package
        for package in package_set["packages"]
        if _name(package) in package_set["upgrade"] or not _present(_name(package), packages)
    ]
    wanted += locked_versions.replacements(step["locked"], packages)
    wanted += _upgrades(step, packages)
    changed_files = differing_files(package_set["files"])
    if check_mode:
        return {"changed": bool(wanted or changed_files)}

    earlier_journal = journal.snapshot()
    earlier_files = {path: read_text(path) for path in changed_files}
    try:
        put_files(journal, step["owner"], package_set["files"])
        transaction = _prepare(step, journal, wanted, sources_changed=bool(changed_files)) if wanted else None
        if transaction and step["same_series"]:
            wanted, transaction = _within_series(wanted, transaction, packages)
        if transaction and (transaction.install or not step["refresh"]):
            _require_prebuilt_modules(step["must_bring"] or [], transaction)
            _install(step, journal, wanted, transaction, packages)
            journal.notes += locked_versions.deviations(step["locked"], read_packages()) if step["locked"] else []
    except StepError:
        # What could not be taken back stays on record, for the next run to finish or for a rollback.
        if not journal.data.get("dpkg_running") and _names_present(read_packages()) <= _names_present(packages):
            _restore_files(earlier_files)
            journal.data = earlier_journal
            journal.save()
        raise
    if step["refresh"]:
        count = len(transaction.install) if transaction else 0
        journal.notes.append(f"{count} packages were updated" if count else "apt has nothing newer")
    marked = _claim(step, journal)
    return {"changed": bool(changed_files or marked or (transaction and transaction.install))}


def _upgrades(step: dict[str, Any], packages: dict[str, DpkgPackage]) -> list[str]:
    """apt's arguments for a refresh."""
    names = sorted(name for name in with_dependencies(step["refresh"], packages) if not packages[name].on_hold)
    return ["--only-upgrade", *names] if names else []


def _within_series(
    wanted: list[str], transaction: apt.Transaction, packages: dict[str, DpkgPackage]
) -> tuple[list[str], apt.Transaction]:
    """The refresh without the packages that have gone on to another series. Refuses if the rest need them."""

    def leaving(changes: apt.Transaction) -> list[str]:
        versions = ((name, packages[name].version, new) for name, new in changes.install.items() if name in packages)
        return [name for name, old, new in versions if _series(old) != _series(new)]

    left_out = leaving(transaction)
    rest = [name for name in wanted if name not in left_out]
    transaction = apt.simulate(rest, may_remove=()) if left_out else transaction
    if needed := leaving(transaction):
        message = f"the suite has moved on, and its updates need a new series of {', '.join(needed[:5])}"
        raise StepError("apt-unresolvable", message, "update the whole system: sudo apt upgrade", refused=True)
    return rest, transaction


def _series(version: str) -> list[str]:
    return re.findall(r"\d+", re.sub(r"^\d+:|-[^-]*$", "", version))[:2]


def _prepare(
    step: dict[str, Any], journal: JournalFile, wanted: list[str], *, sources_changed: bool
) -> apt.Transaction:
    """Updates apt's lists if need be, and returns the simulated transaction."""
    failures = {}
    is_offline = step["bundle"] or step["archive"]
    if not is_offline and (sources_changed or journal.data.get("lists_refreshed_by") != journal.run_id):
        failures = apt.refresh_lists()
        journal.data["lists_refreshed_by"] = None if failures else journal.run_id
    if step["refresh"] and failures:
        uri, reason = next(iter(failures.items()))
        journal.notes.append(f"updates from {without_passwords(uri)} are left out, since apt cannot use it: {reason}")
    own_sources = addresses_in("\n".join(step["package_set"]["files"].values()))
    for uri in own_sources:
        if uri.rstrip("/") in failures:
            raise _unreachable(uri, failures[uri.rstrip("/")])
    try:
        return (
            locked_versions.simulate(wanted, step["locked"]) if step["locked"] else apt.simulate(wanted, may_remove=())
        )
    except StepError as error:
        if failures and "Unable to locate" in str(error):
            raise _unreachable(*next(iter(failures.items()))) from error
        raise


def _install(
    step: dict[str, Any],
    journal: JournalFile,
    wanted: list[str],
    transaction: apt.Transaction,
    before: dict[str, DpkgPackage],
) -> None:
    if step["boot_mb"] * 10**6 > (free := shutil.disk_usage("/boot").free):
        message = f"the kernel needs {step['boot_mb']} MB in /boot, and {free / 1e6:.0f} MB are free"
        raise StepError("disk-full", message, "remove old kernels: sudo apt-get autoremove", refused=True)
    archives = apt.archive_directory()
    cached = set(glob.glob(os.path.join(archives, "*.deb")))
    report = _download(wanted)
    try:
        _check_space(report)
        changes = _record_intent(step, journal, transaction, before)
        with preserved_alternatives(journal):
            try:
                apt.commit(journal, wanted)
                _require_dkms_modules(step["must_build"], transaction)
            except StepError:
                _roll_back(journal, changes)
                raise
    finally:
        for path in set(glob.glob(os.path.join(archives, "*.deb"))) - cached:
            remove_file(path)


def _download(wanted: list[str]) -> str:
    """Downloads the packages and returns apt's output. Done before dpkg starts, so that a failure installs nothing."""
    done = attempt_when_unlocked([*apt.apt_get_with_timeout(), "--download-only", "install", *wanted])
    if not done.returncode:
        return done.stdout
    if re.search("enough free space|No space left", done.stdout):
        raise StepError("disk-full", apt.error_summary(done.stdout), "free some space, then try again", refused=True)
    if failed := apt.FETCH_FAILURE.search(done.stdout):
        raise _unreachable(failed[1], failed[2].strip())
    raise StepError("download-failed", apt.error_summary(done.stdout), NETWORK_HINT, refused=True)


def _check_space(report: str) -> None:
    match = re.search(r"([\d.,]+) (\w+) of additional disk space", report)
    needed = float(match[1].replace(",", "")) * UNITS.get(match[2], 1) if match else 0
    # Which of the two a package fills is unknown until it is unpacked. Planning checks the right one beforehand.
    free = max(shutil.disk_usage(path).free for path in ("/usr", "/opt") if os.path.isdir(path))
    if needed > free:
        message = f"the packages need {needed / 1e6:.0f} MB, and {free / 1e6:.0f} MB are free"
        raise StepError("disk-full", message, "free some space, or choose a smaller --usecase", refused=True)


def _record_intent(
    step: dict[str, Any], journal: JournalFile, transaction: apt.Transaction, before: dict[str, DpkgPackage]
) -> dict[str, PackageChange]:
    """Notes in the journal what the transaction will change, and keeps the packages that it replaces if asked to."""
    requested = set(map(_name, step["package_set"]["packages"]))
    changes: dict[str, PackageChange] = {}
    for name in (*transaction.install, *transaction.remove):
        version = before[name].version if _present(name, before) else None
        kept = (
            keep_package(name, before[name], os.path.join(journal.store, "kept"))
            if version and step["keep_replaced"]
            else None
        )
        changes[name] = {
            "before": version,
            "after": transaction.install.get(name),
            "owner": step["owner"],
            "kept": kept,
        }
        journal.run["packages"].setdefault(name, changes[name])
        if version is None:
            journal.data["packages"][name] = {
                "added": True,
                "owners": sorted({step["owner"], *owners_of(journal, name)}),
                "automatic": name not in requested,
                "had_configuration": name in before and before[name].status[1] == "c",
            }
    return changes


def _new_kernels(transaction: apt.Transaction) -> list[str]:
    images = (re.fullmatch(r"linux-image-(\d.*)", name) for name in transaction.install)
    return [image[1] for image in images if image]


def _require_prebuilt_modules(patterns: list[str], transaction: apt.Transaction) -> None:
    """Refuses a new kernel that would lack one of these prebuilt modules.

    A module's metapackage can lag behind its kernel's, or end with an older one.
    """
    for release, pattern in itertools.product(_new_kernels(transaction), patterns):
        wanted = pattern.replace("{kernel}", release)
        if not fnmatch.filter([*transaction.install, *_names_present(read_packages())], wanted):
            message = f"kernel {release} would lack a prebuilt module that this machine has: apt brings no {wanted}"
            hint = "try again once the archive has it, change to that module's DKMS package, or add --keep-kernel"
            raise StepError("kernel-blocked", message, hint, refused=True)


def _require_dkms_modules(modules: list[str], transaction: apt.Transaction) -> None:
    """Fails unless these DKMS modules were built for each new kernel.

    Some versions of dkms let a kernel install although a module failed to build for it.
    """
    for release, module in itertools.product(_new_kernels(transaction), modules):
        if ": installed" not in attempt(["dkms", "status", "-m", module, "-k", release]).stdout:
            message = f"the DKMS module {module} does not build for kernel {release}, which was taken back"
            raise StepError("dkms-build-failed", message, f"update {module} first, or add --keep-kernel")


def _roll_back(journal: JournalFile, changes: dict[str, PackageChange]) -> None:
    """Removes the packages that a failed transaction added, and restores those that it replaced."""
    added = [name for name, change in changes.items() if change["before"] is None]
    restore = [kept for change in changes.values() if (kept := change["kept"])]
    packages = read_packages()
    damaged = [packages[name].dpkg_name for name in added if name in packages and packages[name].status[2:] == "R"]
    if damaged:
        attempt(["dpkg", "--remove", "--force-remove-reinstreq", "--force-depends", *damaged])
    for name in added:
        # apt had no chance to mark them, and they must not pass for packages that somebody adopted.
        journal.data["packages"][name]["automatic"] = False
    remove_packages(journal, removable(added, restore, journal, read_packages()), restore)
    purge_configuration(journal, added)


def _claim(step: dict[str, Any], journal: JournalFile) -> bool:
    """Makes the owner share the held packages that it needs, and marks those it asked for as manually installed.

    Returns whether any mark changed.
    """
    held = journal.data["packages"]
    requested = {*map(_name, step["package_set"]["packages"]), *step["protect"]}
    automatic = requested & apt.automatic_packages()
    for name in automatic:
        held.setdefault(name, {"added": False, "owners": [], "automatic": False})["automatic"] = False
    for name in with_dependencies(requested, read_packages()) & held.keys():
        held[name]["owners"] = sorted({step["owner"], *held[name]["owners"]})
    journal.save()
    apt.mark("manual", automatic)
    return bool(automatic)


def _restore_files(earlier: dict[str, str | None]) -> None:
    for path, content in earlier.items():
        if content is None:
            remove_file(path)
        else:
            write_atomically(path, content)


def _unreachable(uri: str, reason: str) -> StepError:
    hint = KEY_HINT if re.search(KEY_FAULTS, reason) else NETWORK_HINT
    return StepError("source-unreachable", f"apt cannot use {uri}: {reason}", hint, refused=True, unavailable=uri)


def _name(package: str) -> str:
    return re.split("[/=]", package)[0]


def _present(name: str, packages: dict[str, DpkgPackage]) -> bool:
    return name in packages and packages[name].present


def _names_present(packages: dict[str, DpkgPackage]) -> set[str]:
    return {name for name, package in packages.items() if package.present}


if __name__ == "__main__":
    run_step(apply, "install_packages")
