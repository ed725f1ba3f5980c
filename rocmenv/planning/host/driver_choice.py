"""Which release of AMD's out-of-tree driver suits a machine, and why none does."""

import re
from collections.abc import Iterable

from rocmenv.catalog.gpus import Target
from rocmenv.catalog.releases import Driver, Release
from rocmenv.machine.model import AptSource, Kernel
from rocmenv.planning.apt.packages import mirrored
from rocmenv.planning.apt.vendor import location
from rocmenv.planning.request import Context
from rocmenv.planning.rules.cards import PASSTHROUGH_DRIVER
from rocmenv.versions import parse_version


def offered_drivers(context: Context) -> list[Driver]:
    """The releases of AMD's driver that have packages for this system, newest first."""
    drivers = (each for each in context.catalog.drivers.values() if context.system.name in each.systems)
    return sorted(drivers, key=lambda each: parse_version(each.version), reverse=True)


def why_no_driver(context: Context, targets: tuple[Target, ...]) -> str | None:
    """Why no release of the driver may go on this machine."""
    machine = context.machine
    drivers = offered_drivers(context)
    if machine.system.wsl:
        return "under WSL2 the driver is Windows's"
    if not drivers:
        return f"AMD has no driver packages for {machine.system.name}"
    # The one module drives every AMD GPU in the machine, so one that ROCm is not asked to use counts too.
    integrated = [(gpu.name, gpu.target) for gpu in machine.gpus if gpu.integrated and gpu.driver != PASSTHROUGH_DRIVER]
    integrated += [(target.name, target.name) for target in targets if target.integrated]
    for name, target in integrated:
        if not any(target in driver.targets for driver in drivers):
            return f"it would also drive the integrated {name}, for which AMD requires the kernel's own driver"
    return None


def why_unsuitable(
    driver: Driver, targets: Iterable[Target], releases: Iterable[Release], kernels: Iterable[Kernel]
) -> str | None:
    """Why the driver does not suit these cards, releases or kernels, or None if it does."""
    for target in targets:
        if target.name not in driver.targets:
            return f"driver {driver.name} is not made for {target.name}"
    # AMD's tables speak only of its own releases.
    for release in releases:
        if release.channel == "amd" and not _in_series(parse_version(release.rocm), driver.serves):
            return f"driver {driver.name} is not made to run ROCm {release.rocm}"
    for kernel in kernels:
        if not _in_series(kernel.version, driver.kernels):
            known = ", ".join(driver.kernels)
            return f"driver {driver.name} is not known to build on the installed kernel {kernel.release}, only {known}"
    return None


def driver_sources(context: Context) -> dict[str, AptSource]:
    """The machine's sources for any release of the driver, by the directory that tells which: 30.20.1, or latest."""
    urls = (driver.systems[context.system.name].url or "" for driver in offered_drivers(context))
    paths = {location(mirrored(url, context.request.mirror)) for url in urls}
    # The last directory that is a version number stands for any.
    parts = filter(None, (re.fullmatch(r"(.*/)[\d.]+(/.*)", path) for path in paths))
    patterns = {f"{re.escape(each[1])}([^/]+){re.escape(each[2])}" for each in parts}
    return {
        match[1]: source
        for source in context.machine.apt.sources
        for pattern in patterns
        if (match := re.fullmatch(pattern, location(source.uri)))
    }


def driver_in_series(directory: str, context: Context) -> Driver | None:
    """The profile of the driver in a source's directory.

    The profiles describe one release of each series, and what AMD supports is the same for all of a series.
    """
    series = parse_version(directory)[:2]
    return next((each for each in offered_drivers(context) if parse_version(each.version)[:2] == series), None)


def _in_series(version: tuple[int, ...], series: Iterable[str]) -> bool:
    return any(version[:2] == parse_version(each)[:2] for each in series)
