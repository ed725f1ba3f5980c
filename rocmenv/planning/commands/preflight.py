"""The refusals that come before any change, and the assembling of a plan that has passed them."""

from collections import Counter
from collections.abc import Iterator

import msgspec

from rocmenv.errors import RefusedError
from rocmenv.formats.record import Environment
from rocmenv.machine.model import Machine
from rocmenv.machine.modules import DRIVER_MODULE
from rocmenv.planning.apt.ownership import machine_journal, with_shared_packages
from rocmenv.planning.commands.damaged_store import with_store_repairs
from rocmenv.planning.commands.service_effects import with_services
from rocmenv.planning.plan import Contribution, DriverInUse, HostSummary, Note, Plan, Step
from rocmenv.planning.request import Context
from rocmenv.planning.rules.restrictions import is_served
from rocmenv.planning.steps import InstallPackages, PackageSet, RemovePackages

ARCHITECTURE = "amd64"
# The owner of the step that finishes an interrupted dpkg.
RECOVERY = "host:recovery"
# A file system that is filled to the brim breaks other things.
SPARE_MB = 200
LOCATIONS = {"usr": "/usr", "opt": "/opt", "boot": "/boot", "apt-cache": "apt's cache", "store": "rocmenv's store"}


def require_known_system(context: Context) -> None:
    """Refuses a distribution or an architecture that rocmenv does not install on."""
    system = context.machine.system
    if not is_served(context):
        known = (
            f"{each.distribution.capitalize()} {each.version or each.name}" for each in context.catalog.systems.values()
        )
        raise RefusedError(
            "os-release-unsupported",
            f"rocmenv has no profile for {system.name}",
            f"it installs on {', '.join(known)}, and on other recent systems of the Debian family",
        )
    if system.architecture not in (None, ARCHITECTURE):
        message = f"ROCm is packaged for {ARCHITECTURE} only, and this system is {system.architecture}"
        raise RefusedError("architecture-unsupported", message, "install on a 64-bit x86 system")


def assemble(
    action: str,
    title: str,
    parts: Contribution,
    machine: Machine,
    *,
    driver: DriverInUse = "none",
    environments: tuple[Environment, ...] = (),
    alternatives: tuple[str, ...] = (),
    undoes: str | None = None,
) -> Plan:
    """Makes a plan of `parts`, after checking the stores, dpkg, apt, privileges and disk space."""
    parts = with_services(action, parts, environments, machine)
    parts = with_store_repairs(action, with_shared_packages(parts, machine), environments, machine)
    steps = _with_recovery(tuple(_announced_once(parts.steps)), machine)
    _require_apt(steps, machine)
    _require_privilege(steps, machine)
    _require_space(steps, machine)
    installs = [step for step in steps if isinstance(step, InstallPackages) and step.owner.startswith("host:")]
    removals = [step for step in steps if isinstance(step, RemovePackages) and step.owner.startswith("host:")]
    host = HostSummary(
        driver=driver,
        install=tuple(name for step in installs for name in step.package_set.names),
        remove=tuple(name for step in removals for name in step.remove),
        reboot=parts.reboot,
        relogin=parts.relogin,
    )
    return Plan(
        action=action,
        title=title,
        host=host,
        environments=environments,
        steps=steps,
        notes=parts.notes + _lock_notes(steps, machine),
        alternatives=alternatives,
        undoes=undoes,
    )


def _announced_once(steps: tuple[Step, ...]) -> Iterator[Step]:
    """The steps, with no summary that offers to install what an earlier step brings. Each owner still claims it."""
    brought: set[str] = set()
    for step in steps:
        if isinstance(step, RemovePackages):
            brought.difference_update(step.remove)
        elif isinstance(step, InstallPackages) and (names := step.package_set.names):
            new = [name for name in names if name not in brought or name in step.package_set.upgrade]
            words = f"Install {', '.join(new)}" if new else f"Keep {', '.join(names)}"
            step = msgspec.structs.replace(step, summary=step.summary.replace(f"Install {', '.join(names)}", words, 1))
            brought.update(names)
        yield step


def _with_recovery(steps: tuple[Step, ...], machine: Machine) -> tuple[Step, ...]:
    """The steps, after one that finishes rocmenv's own interrupted dpkg run if none of them would.

    Every package step begins by doing that. A run that somebody else interrupted is theirs to finish, and is refused.
    """
    uses_dpkg = any(isinstance(step, (InstallPackages, RemovePackages)) for step in steps)
    interrupted = machine_journal(machine).dpkg_running
    if uses_dpkg and machine.apt.unfinished and not interrupted and not machine.probed.apt_lock_holder:
        raise _unfinished(machine)
    if uses_dpkg or not interrupted or machine.probed.privilege == "none":
        return steps
    recovery = InstallPackages(
        summary="Finish the interrupted installation",
        reason="dpkg was stopped part-way through rocmenv's last change",
        owner=RECOVERY,
        package_set=PackageSet(packages=()),
    )
    return (recovery, *steps)


def _unfinished(machine: Machine) -> RefusedError:
    """The refusal for unfinished dpkg work.

    Where AMD's driver failed to build, configuring again would only repeat that, so the hint is the doctor.
    """
    stuck = [name for name in machine.apt.packages if not machine.apt.installed(name)]
    drivers = [module for module in machine.boot.dkms_modules if module.name == DRIVER_MODULE]
    built = {release for module in drivers for release in module.built_for}
    unbuilt = [kernel.release for kernel in machine.boot.installed if drivers and kernel.release not in built]
    if unbuilt or f"{DRIVER_MODULE}-dkms" in stuck:
        message = "dpkg has unfinished work, and AMD's driver is not built" + (f" for {unbuilt[-1]}" if unbuilt else "")
        return RefusedError("dpkg-unfinished", message, "rocmenv doctor --fix")
    return RefusedError(
        "dpkg-unfinished",
        "dpkg has unfinished work: another installation is running, or was interrupted",
        "if none is running: sudo dpkg --configure -a && sudo apt-get install --fix-broken",
    )


def _require_apt(steps: tuple[Step, ...], machine: Machine) -> None:
    step = next((step for step in steps if isinstance(step, (InstallPackages, RemovePackages))), None)
    if step and not machine.probed.apt_runs:
        message = f"this needs apt, which is disabled on this system: {step.summary}"
        raise RefusedError("apt-disabled", message, "a container needs none: rocmenv install --container")


def _lock_notes(steps: tuple[Step, ...], machine: Machine) -> tuple[Note, ...]:
    holder = machine.probed.apt_lock_holder
    if not holder or not any(isinstance(step, (InstallPackages, RemovePackages)) for step in steps):
        return ()
    return (Note("apt-busy", "info", f"{holder} is using the package manager, so the package steps wait for it"),)


def _require_privilege(steps: tuple[Step, ...], machine: Machine) -> None:
    step = next((step for step in steps if step.scope == "machine"), None)
    if step and machine.probed.privilege == "none":
        message = f"this needs root, and you have no sudo: {step.summary}"
        raise RefusedError("needs-root", message, "ask an administrator to run the same command")


def _require_space(steps: tuple[Step, ...], machine: Machine) -> None:
    spaces = machine.probed.space
    needs: Counter[str] = Counter()
    scratch: Counter[str] = Counter()
    for step in steps:
        needs[step.lands_in] += step.size.disk_mb if step.size else 0
        scratch[step.lands_in] = max(scratch[step.lands_in], step.scratch_mb)
        if isinstance(step, InstallPackages):
            needs["boot"] += step.boot_mb
            scratch["apt-cache"] = max(scratch["apt-cache"], step.size.download_mb if step.size else 0)
    needs += scratch
    for location in (location for location in +needs if location in spaces):
        sharing = [
            other for other in +needs if other in spaces and spaces[other].filesystem == spaces[location].filesystem
        ]
        needed = sum(needs[other] for other in sharing) + (0 if sharing == ["boot"] else SPARE_MB)
        if needed > spaces[location].free_mb:
            where = LOCATIONS.get(location, "the container storage")
            advice = (
                "remove old kernels: sudo apt-get autoremove" if sharing == ["boot"] else "choose a smaller --usecase"
            )
            message = (
                f"this needs {needed} MB on the disk that holds {where}, and {spaces[location].free_mb} MB are free"
            )
            raise RefusedError("disk-full", message, f"free some space, or {advice}")
