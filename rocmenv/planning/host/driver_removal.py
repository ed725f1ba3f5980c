"""Plans going back from AMD's driver to the kernel's own."""

import msgspec

from rocmenv.catalog.releases import Driver
from rocmenv.errors import RefusedError
from rocmenv.machine.model import FirmwareFile
from rocmenv.planning.apt.ownership import added_only_for, list_packages
from rocmenv.planning.plan import Contribution
from rocmenv.planning.request import Context
from rocmenv.planning.rules.coexistence import first_installed
from rocmenv.planning.rules.restrictions import why_hands_off
from rocmenv.planning.rules.suitability import OfferedFirmware
from rocmenv.planning.steps import RemoveDriver

OWNER = "host:driver"
# The owner for which `doctor --fix` removes a driver whose build failed. A rollback does not bring that back.
FAILED_DRIVER = "host:failed-driver"


def installed_driver(context: Context) -> Driver | None:
    """A profile of AMD's driver if its package is there, even half-configured. All releases share that name."""
    return next((each for each in context.catalog.drivers.values() if first_installed([each.package], context)), None)


def plan_removal(driver: Driver, context: Context) -> Contribution:
    if reason := why_hands_off(context):
        raise RefusedError("dkms-kept", f"{driver.package} cannot be removed: {reason}", "leave out --driver in-tree")
    own = tuple(name for name in (driver.package, *driver.companions) if first_installed([name], context))
    remove = tuple(dict.fromkeys((*own, *sorted(added_only_for(OWNER, context.machine)))))
    step = RemoveDriver(
        summary=f"Remove AMD's driver ({list_packages(remove)})",
        reason="you gave --driver in-tree",
        owner=OWNER,
        remove=remove,
        driver=own,
    )
    return Contribution(steps=(step,), reboot=True)


def driver_blocks_dpkg(context: Context) -> bool:
    """Whether the driver is to go, and must go first because no other package can be installed until it has."""
    driver = installed_driver(context) if context.request.driver == "in-tree" else None
    return driver is not None and not context.machine.apt.installed(driver.package)


def without_driver(context: Context) -> Context:
    """The machine as `--driver in-tree` will leave it, so that kernel and firmware are judged on what remains."""
    machine = context.machine
    if context.request.driver != "in-tree" or not installed_driver(context):
        return context
    # The distribution's files are hidden now. Its package tells whether they are there.
    offers = [offer for offer in context.system.firmware if machine.apt.installed(offer.package)][:1]
    firmware = {
        name: FirmwareFile(path=file.path) if file.overriding else file
        for name, file in machine.firmware.items()
        if not file.overriding or any(OfferedFirmware(offer).holds(name) for offer in offers)
    }
    apt = msgspec.structs.replace(machine.apt, unfinished=machine.apt.unfinished and not driver_blocks_dpkg(context))
    return context.with_machine(firmware=firmware, apt=apt)
