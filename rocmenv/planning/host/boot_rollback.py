"""Decides what can be taken back of a kernel, firmware or driver that rocmenv installed.

The machine boots on these, so one that has been updated since stays. The exception is a kernel's own line: the updates
that our metapackage has brought from our source go with it, or the rollback would leave them to boot.
"""

import re
from collections.abc import Collection, Mapping

from debian.debian_support import version_compare

from rocmenv.errors import RefusedError
from rocmenv.formats.journal import PackageChange
from rocmenv.machine.bootloader import GRUB_FILE
from rocmenv.machine.model import Kernel, Machine
from rocmenv.planning.apt.ownership import ON_HOLD, Reversal, is_edited, machine_journal
from rocmenv.planning.apt.stale_sources import stale_files
from rocmenv.planning.host.firmware import OWNER as FIRMWARE_OWNER
from rocmenv.planning.host.kernel import OWNER as KERNEL_OWNER
from rocmenv.planning.host.kernel import boot_by_default, kernel_order
from rocmenv.planning.host.layer import BOOT_OWNERS, reboot_pending
from rocmenv.planning.plan import Contribution, Note
from rocmenv.planning.request import Context
from rocmenv.planning.steps import PrepareBoot

Changes = Mapping[str, PackageChange]

_IMAGE = re.compile(r"linux-image-(?:unsigned-)?(\d.*?)(?:-unsigned)?")
_METAPACKAGE = re.compile(r"linux-(image-(?!unsigned)[a-z]|generic|lowlatency|oem).*")
_FLAVOUR = re.compile(r"-[a-z][a-z\d-]*$")
_SERIES = re.compile(r"\d+\.\d+")
# How Debian and Ubuntu mark a build for one of their releases, and a backport to it.
_BUILT_FOR = re.compile(r"[+~.](?:deb|bpo)(\d+)|~(\d\d\.\d\d)")
_BACKPORT = re.compile(r"~bpo\d|~\d\d\.\d\d")


def kernels_brought(changes: Changes, machine: Machine) -> list[Kernel]:
    """The installed kernels that can go: those that the changes added, and their metapackage's updates."""
    on_hold = {name for name, package in machine.apt.packages.items() if package.held}
    # A metapackage that must stay as it is needs its kernel.
    if any(map(_METAPACKAGE.fullmatch, on_hold & changes.keys())):
        return []
    return [
        kernel
        for kernel in machine.boot.installed
        if kernel.package not in on_hold and _is_ours(kernel, changes, machine)
    ]


def reverse_changes(changes: Changes, owner: str, machine: Machine) -> Reversal:
    """What undoing one owner's changes removes, brings back and leaves."""
    packages = machine.apt.packages
    remove, restore, staying = set(), {}, {}
    for name, change in changes.items():
        version = packages[name].version if name in packages else None
        if version == change.before or (change.before and change.after and not (change.kept and version)):
            continue
        if version == change.after and name in packages and packages[name].held:
            staying[name] = ON_HOLD
        elif version != change.after and not _may_undo_update(name, changes, owner, machine):
            done = f"installed {change.after}" if change.after else f"removed {change.before}"
            staying[name] = f"it is at {version} now, and rocmenv {done}"
        elif change.before is None:
            remove.add(name)
        else:
            restore[name] = change.kept or name
    if owner == KERNEL_OWNER:
        remove, of_kernels = _with_kernels(remove, changes, machine)
        staying = {name: why for name, why in staying.items() if name not in remove} | of_kernels
    watched = (*remove, *restore) if owner in BOOT_OWNERS else ()
    versions = {name: packages[name].version for name in sorted(watched) if name in packages}
    return Reversal(remove=tuple(remove), restore=restore, staying=staying, versions=versions)


def is_running(kernels: Collection[Kernel], machine: Machine) -> bool:
    running = machine.boot.running
    return running is not None and any(kernel.release == running.release for kernel in kernels)


def leave_running_kernel(going: list[Kernel], again: str, context: Context) -> Contribution:
    """Plans booting another kernel, as the first of two stages, since the running one is never removed.

    `again` is the command for the second stage.
    """
    boot = context.machine.boot
    running = boot.running.release if boot.running else ""
    others = [kernel for kernel in boot.installed if kernel not in going]
    if not others:
        message = f"{running} is the only kernel left, so it cannot be removed"
        raise RefusedError("running-kernel", message, f"install and boot another kernel, then: {again}")
    fallbacks, newest_going = machine_journal(context.machine).packages, max(map(kernel_order, going))
    owners_choice = boot.next.release if boot.next and GRUB_FILE not in context.machine.own_files else None
    # A newer system's kernel is preferred to the one that was kept to fall back on.
    chosen = max(
        others,
        key=lambda kernel: (
            kernel.release == owners_choice,
            kernel.origin == "distribution" and kernel_order(kernel) > newest_going,
            kernel.package in fallbacks,
            kernel_order(kernel),
        ),
    )
    note = Note("rollback-unfinished", "warning", f"reboot into {chosen.release}, then run `{again}` again")
    if boot.next and boot.next.release == chosen.release:
        return Contribution(notes=(note,), reboot=True)
    if chosen.release not in boot.grub_entries:
        message = f"{running} is running, so it cannot be removed yet"
        hint = f"reboot, choose {chosen.release} in the boot menu, then run: {again}"
        if boot.loader == "grub" and context.machine.probed.privilege == "sudo":
            hint = f"only root may read the boot menu, so run this with sudo; or {hint}"
        raise RefusedError("running-kernel", message, hint)
    steps = boot_by_default(chosen, f"{running} cannot be removed while it runs", context).steps
    steps += (PrepareBoot(summary="Write the boot menu", reason="it holds the default", update_grub=True),)
    return Contribution(steps=steps, notes=(note,), reboot=True)


def prepare_boot(owners: Collection[str], changes: Changes, machine: Machine, *, was_prepared: bool) -> Contribution:
    """Plans the initramfs and boot menu that undoing these owners' changes needs.

    `was_prepared` says that making the changes had taken the same step.
    """
    changed = set(owners).intersection(BOOT_OWNERS)
    firmware = _reverse_own(FIRMWARE_OWNER, changes, machine)
    if firmware.staying and not (firmware.remove or firmware.restore):
        changed.discard(FIRMWARE_OWNER)
    if not changed or not (was_prepared or machine.gpus):
        return Contribution()
    # Until the reboot that the change asked for, the machine still runs as it did before.
    due = bool(machine.gpus and changed - {KERNEL_OWNER}) and not reboot_pending(machine)
    step = PrepareBoot(
        summary="Prepare the next boot",
        reason="the boot menu and the initramfs must match what is installed",
        rebuild_initramfs=changed != {KERNEL_OWNER},
        kernel=machine.boot.running.release if machine.boot.running else None,
        update_grub=KERNEL_OWNER in changed,
        reboot_due=due,
    )
    return Contribution(steps=(step,), reboot=due)


def lost_updates(changes: Changes, going_files: Collection[str], context: Context) -> tuple[Note, ...]:
    """Warns where a package that the machine boots on stays, and the source of its updates goes."""
    machine, notes = context.machine, []
    stale = {each.path for each in stale_files(context)}
    for source in machine.apt.sources:
        if source.path not in going_files or source.path in stale or is_edited(source.path, machine):
            continue
        owners = (owner for owner in machine_journal(machine).files.get(source.path, ()) if owner in BOOT_OWNERS)
        if names := sorted(name for owner in owners for name in _reverse_own(owner, changes, machine).staying):
            entry = " ".join((source.suite, *source.components))
            message = f"our source goes; for updates of {', '.join(names)}, add `{entry}` to your own apt sources"
            notes.append(Note("source-goes", "warning", message))
    return tuple(notes)


def _reverse_own(owner: str, changes: Changes, machine: Machine) -> Reversal:
    return reverse_changes({name: each for name, each in changes.items() if each.owner == owner}, owner, machine)


def _may_undo_update(name: str, changes: Changes, owner: str, machine: Machine) -> bool:
    """Whether a package may be taken back although its version has changed since rocmenv installed it."""
    change = changes[name]
    if owner not in BOOT_OWNERS:
        # An update does not make a program somebody else's, but no version of theirs is ever replaced.
        return change.before is None
    if owner != KERNEL_OWNER or not name.startswith("linux-") or change.after is None:
        return False
    ours = kernels_brought(changes, machine)
    overtaken = any(kernel not in ours and _follows(kernel, changes) for kernel in machine.boot.installed)
    return not overtaken and _same_line(f"{name} {change.after}", f"{name} {machine.apt.packages[name].version}")


def _with_kernels(remove: set[str], changes: Changes, machine: Machine) -> tuple[set[str], dict[str, str]]:
    """Adds our kernel's updates with their modules and headers. Also gives the kernels that stay, with reasons."""
    packages, going = machine.apt.packages, kernels_brought(changes, machine)
    remove = remove | {kernel.package for kernel in going if kernel.package}
    others = [kernel for kernel in machine.boot.installed if kernel not in going]
    remove |= {
        name
        for name, package in packages.items()
        if name.startswith("linux-") and package.automatic
        if any(_is_part(name, kernel) for kernel in going) and not any(_is_part(name, kernel) for kernel in others)
    }
    staying = {}
    for kernel in others:
        if kernel.package and (kernel.package in changes or _follows(kernel, changes)):
            held = packages[kernel.package].held or _is_ours(kernel, changes, machine)
            staying[kernel.package] = "it or its metapackage is on hold" if held else "rocmenv did not install it"
    if running := machine.boot.running:
        own = (name for name in remove if name.startswith(("linux-image-", "linux-modules-")))
        staying |= {name: "part of the running kernel" for name in own if name.endswith(f"-{running.release}")}
    return remove - staying.keys(), staying


def _is_part(package: str, kernel: Kernel) -> bool:
    """Whether the package belongs to this kernel. Some serve all flavours, as linux-headers-6.1.0-50-common does."""
    build = _FLAVOUR.sub("", kernel.release)
    return package.endswith((f"-{kernel.release}", f"-{build}", f"-{build}-common"))


def _is_ours(kernel: Kernel, changes: Changes, machine: Machine) -> bool:
    """Whether the changes installed this kernel, or the metapackage that brought it as an update."""
    packages = machine.apt.packages
    if kernel.package is None or kernel.origin == "custom":
        return False
    package = packages[kernel.package]
    # What a metapackage brings is marked as automatic, if apt has any marks here.
    by_hand = not package.automatic and any(each.automatic for each in packages.values())
    if by_hand and kernel.package not in {*changes, *machine_journal(machine).packages}:
        return False
    if kernel.package not in changes and not _began_line(changes):
        return False
    return any(
        _same_line(f"{release} {version}", f"{kernel.release} {package.version}")
        for release, version in _earlier_images(kernel, changes).items()
    )


def _began_line(changes: Changes) -> bool:
    """Whether the changes added a metapackage, or moved one to another line.

    Otherwise its updates would have come anyway.
    """
    return any(
        change.after and not (change.before and _same_line(f"{name} {change.before}", f"{name} {change.after}"))
        for name, change in changes.items()
        if _METAPACKAGE.fullmatch(name)
    )


def _follows(kernel: Kernel, changes: Changes) -> bool:
    return bool(_earlier_images(kernel, changes))


def _earlier_images(kernel: Kernel, changes: Changes) -> dict[str, str]:
    """The releases and package versions of the kernels that the changes added, of this flavour and no later than it."""
    added = {
        image[1]: change.after
        for name, change in changes.items()
        if change.before is None and change.after and (image := _IMAGE.fullmatch(name))
    }
    return {
        release: version
        for release, version in added.items()
        if _FLAVOUR.findall(release) == _FLAVOUR.findall(kernel.release)
        and version_compare(release, kernel.release) <= 0
    }


def _same_line(earlier: str, later: str) -> bool:
    """Whether one kernel package is an ordinary update of another. Each is given as a name and a version.

    Only backports move from one series of Linux to the next.
    """
    if any(set(mark.findall(earlier)) != set(mark.findall(later)) for mark in (_BUILT_FOR, _BACKPORT)):
        return False
    return bool(_BACKPORT.search(earlier)) or _series(earlier) == _series(later)


def _series(text: str) -> list[str]:
    return _SERIES.findall(text.partition(" ")[2])[:1]
