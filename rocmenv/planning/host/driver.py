"""Plans the kernel driver. The kernel's own is the default; AMD's is built by DKMS, and brings its own firmware."""

from typing import Literal

import msgspec

from rocmenv.catalog.gpus import Target
from rocmenv.catalog.releases import Driver, Release
from rocmenv.errors import RefusedError
from rocmenv.machine.model import Kernel
from rocmenv.planning.apt.ownership import machine_journal
from rocmenv.planning.apt.packages import pin_file
from rocmenv.planning.apt.vendor import foreign_sources, signed_source
from rocmenv.planning.host.driver_choice import (
    driver_in_series,
    driver_sources,
    offered_drivers,
    why_no_driver,
    why_unsuitable,
)
from rocmenv.planning.host.driver_removal import OWNER, installed_driver, plan_removal
from rocmenv.planning.host.kernel import offered_kernel
from rocmenv.planning.plan import Contribution, Note
from rocmenv.planning.request import Context
from rocmenv.planning.rules.coexistence import first_installed
from rocmenv.planning.rules.restrictions import why_hands_off
from rocmenv.planning.rules.suitability import effective_version
from rocmenv.planning.steps import BuildDriver, InstallPackages
from rocmenv.versions import parse_version

IN_TREE_HINT = "use the kernel's own driver: --driver in-tree"


def uses_dkms(context: Context, targets: tuple[Target, ...]) -> bool:
    """Whether AMD's driver and firmware will run these cards, so that the kernel's own need not suit them."""
    request = context.request
    if request.driver == "in-tree" or why_no_driver(context, targets):
        return False
    if request.driver == "dkms" or installed_driver(context):
        return True
    # Signing needs a person at the console, so under Secure Boot the driver is installed only on request.
    if request.driver != "auto" or request.keep_kernel or why_hands_off(context) or context.machine.boot.secure_boot:
        return False
    kernels = context.machine.boot.installed
    fits = any(not why_unsuitable(driver, targets, (), kernels) for driver in offered_drivers(context))
    return bool(kernels) and fits and any(_outgrows_kernels(target, context) for target in targets)


def plan_driver(
    context: Context, targets: tuple[Target, ...], releases: tuple[Release, ...], kernels: tuple[Kernel, ...]
) -> tuple[Literal["in-tree", "dkms"], Contribution]:
    """Returns which driver will run the cards, and the steps that install, build or remove AMD's.

    `releases` are those that the plan adds, and `kernels` all that will be installed after it.
    """
    asked, present = context.request.driver, installed_driver(context)
    if asked == "dkms" and (reason := why_no_driver(context, targets) or (None if present else why_hands_off(context))):
        raise RefusedError("dkms-unsuitable", f"AMD's driver cannot be installed: {reason}", "leave out --driver dkms")
    if asked == "in-tree":
        return "in-tree", plan_removal(present, context) if present else Contribution()
    known = context.catalog.releases
    releases += tuple(known[each.release] for each in context.machine.environments if each.release in known)
    if present:
        return "dkms", _keep(present, targets, releases, kernels, context)
    if not uses_dkms(context, targets):
        return "in-tree", Contribution()
    return "dkms", _install(_choose(targets, releases, kernels, context), kernels, context)


def _outgrows_kernels(target: Target, context: Context) -> bool:
    """Whether the target needs a newer kernel than any that is installed or on offer."""
    kernels = (*context.machine.boot.installed, *map(offered_kernel, context.system.kernels))
    newest = max(effective_version(target, kernel, context.machine) for kernel in kernels)
    return target.kernel is not None and newest < parse_version(target.kernel.minimum)


def _keep(
    present: Driver,
    targets: tuple[Target, ...],
    releases: tuple[Release, ...],
    kernels: tuple[Kernel, ...],
    context: Context,
) -> Contribution:
    """Plans the missing builds of the installed driver, or warns that it does not suit.

    It is never swapped for another: a failure half-way would leave the machine with neither.
    """
    directory = max(driver_sources(context), key=parse_version, default="")
    described = driver_in_series(directory, context)
    reason = why_no_driver(context, targets) or (described and why_unsuitable(described, targets, releases, kernels))
    if reason and context.request.driver == "dkms":
        hint = "take it away with --driver in-tree first, then install again with --driver dkms"
        raise RefusedError("dkms-unsuitable", f"{present.package} is installed already, and {reason}", hint)
    if reason:
        message = f"{present.package} stays, although {reason}; --driver in-tree takes it away"
        return Contribution(notes=(Note("dkms-driver-unsuitable", "warning", message),))
    held = machine_journal(context.machine).packages.get(present.package)
    if why_hands_off(context) or not (held or context.request.driver == "dkms"):
        return Contribution()
    modules = (module for module in context.machine.boot.dkms_modules if module.name == present.module)
    built = {release for module in modules for release in module.built_for}
    # An install that was interrupted before any build succeeded is as new.
    return _build(present, [kernel for kernel in kernels if kernel.release not in built], bool(held and not built))


def _choose(
    targets: tuple[Target, ...], releases: tuple[Release, ...], kernels: tuple[Kernel, ...], context: Context
) -> Driver:
    if not kernels:
        raise RefusedError("dkms-unsuitable", "no kernel is installed in /boot to build AMD's driver for", IN_TREE_HINT)
    drivers = offered_drivers(context)
    fitting = [driver for driver in drivers if not why_unsuitable(driver, targets, releases, kernels)]
    if not fitting:
        # The most useful reason is that of a driver which only a kernel rules out.
        nearest = next((driver for driver in drivers if not why_unsuitable(driver, targets, releases, ())), drivers[0])
        message = (
            f"no release of AMD's driver suits this machine: {why_unsuitable(nearest, targets, releases, kernels)}"
        )
        raise RefusedError("dkms-unsuitable", message, IN_TREE_HINT)
    # apt takes the newest on offer, so a source that is already there must not be ahead of the choice.
    for directory, source in driver_sources(context).items():
        is_ahead = not directory[0].isdigit() or parse_version(directory) > parse_version(fitting[0].version)
        if is_ahead and source in foreign_sources(context):
            message = f"{source.path} offers driver {directory}, which apt would take in place of {fitting[0].name}"
            raise RefusedError("dkms-unsuitable", message, f"disable that source, or {IN_TREE_HINT}")
    return fitting[0]


def _install(driver: Driver, kernels: tuple[Kernel, ...], context: Context) -> Contribution:
    wanted = signed_source(driver.systems[context.system.name], driver.key, context)
    files = dict(wanted.files)
    if files and not first_installed(driver.graphics, context):
        files |= pin_file("driver-graphics", [(driver.graphics, f"release o={driver.origin}", -1)])
    packages = (*_kernel_packages(driver, kernels, context), driver.package)
    asked = context.request.driver == "dkms"
    step = InstallPackages(
        summary=f"Install AMD's driver {driver.name} ({', '.join(packages)})",
        reason="you gave --driver dkms" if asked else "no kernel on offer has a driver that is new enough for the card",
        owner=OWNER,
        package_set=msgspec.structs.replace(wanted, packages=packages, files=files),
    )
    known = ", ".join(driver.kernels)
    message = f"this driver is known to build only on kernels {known}; before another, go back with --driver in-tree"
    notes = (Note("dkms-kernels", "info", message), *_secure_boot_notes(driver, context))
    return Contribution(steps=(step,), notes=notes) + _build(driver, list(kernels), take_back=True)


def _kernel_packages(driver: Driver, kernels: tuple[Kernel, ...], context: Context) -> tuple[str, ...]:
    """Headers for each kernel, and the metapackages that bring those of its updates. A custom kernel has its own."""
    following = (offer.headers for offer in context.system.kernels if context.machine.apt.installed(offer.package))
    own = (
        package.name.replace("{kernel}", kernel.release)
        for kernel in kernels
        for package in driver.kernel_packages
        if kernel.origin != "custom"
        and package.distribution in (None, context.system.distribution)
        and package.kernels.holds(kernel.version)
    )
    return tuple(dict.fromkeys((*own, *following)))


def _build(driver: Driver, kernels: list[Kernel], take_back: bool) -> Contribution:
    releases = tuple(kernel.release for kernel in kernels)
    step = BuildDriver(
        summary=f"Build {driver.module} for {', '.join(releases)}",
        reason="any installed kernel may be the one that boots",
        owner=OWNER,
        module=driver.module,
        kernels=releases,
        take_back=take_back,
    )
    return Contribution(steps=(step,), reboot=True) if kernels else Contribution()


def _secure_boot_notes(driver: Driver, context: Context) -> tuple[Note, ...]:
    if not context.machine.boot.secure_boot:
        return ()
    certificate = driver.certificates.get(context.system.distribution, "CERTIFICATE")
    message = (
        "Secure Boot is on, so the kernel refuses this driver, and the card has none, until DKMS's key is enrolled."
        f" After this install and before rebooting, run `sudo mokutil --import {certificate}` and choose a password."
        " At the next boot, at the machine's own screen and keyboard, choose Enroll MOK and type it."
    )
    return (Note("secure-boot", "warning", message),)
