"""What a machine is like, as far as that speaks for a cause or rules it out."""

from rocmenv.catalog.diagnosis import Trait
from rocmenv.doctor.checks import driver, packages, targets, variables
from rocmenv.doctor.checks.installations import pythons_in_use
from rocmenv.doctor.findings import Diagnosis
from rocmenv.planning.host.driver_removal import installed_driver
from rocmenv.planning.rules.support import matching_releases
from rocmenv.verify.coverage import overridden
from rocmenv.versions import parse_version


def traits_of(diagnosis: Diagnosis) -> dict[Trait, bool | None]:
    """Whether the machine has each trait, with None where its files do not tell.

    A machine without a card is not the one that a log came from, and says nothing about it.
    """
    machine, inspection = diagnosis.machine, diagnosis.inspection
    if not (machine.gpus or machine.system.wsl):
        return {}
    faults = [fault for card in diagnosis.cards for fault in card.target.faults]
    devices = machine.probed.devices.values()
    has_engine = machine.probed.engines or diagnosis.installed(diagnosis.landmarks.container_engines)
    # The log may be a container's or a service's, which has its own variables and its own account.
    elsewhere = None if has_engine or diagnosis.logged(diagnosis.landmarks.container_messages) else False
    newest_gcc = max(machine.system.gcc_versions, default=None)
    discrete = [gpu for gpu in machine.gpus if not gpu.integrated]
    targets_here = {gpu.target for gpu in machine.gpus}
    own = {each.prefix for each in machine.own_environments}
    return {
        "wsl": machine.system.wsl,
        "container": machine.system.in_container or elsewhere,
        "virtual-machine": inspection.is_virtual,
        "dkms": bool(installed_driver(diagnosis.context) or driver.built_for(diagnosis))
        or (None if machine.system.in_container else False),
        "secure-boot": bool(machine.boot.secure_boot),
        "integrated-beside-discrete": len({gpu.integrated for gpu in machine.gpus}) > 1,
        # One that names the cards' own target changes nothing.
        "override": any({overridden(each.value)} != targets_here for each in variables.override_settings(diagnosis))
        or any(variables.OVERRIDE in each.variables for each in machine.environments)
        or elsewhere,
        "visibility": bool(diagnosis.settings(*variables.VISIBILITY)) or elsewhere,
        "idle-card": not all(gpu.kfd_nodes for gpu in machine.gpus),
        "no-card": False,
        "older-kernel": None if _may_have_newer_kernel(diagnosis) else False,
        "card-fault": bool(faults),
        "shut-out": False if devices and all(each.accessible for each in devices) and not inspection.services else None,
        "dropped-card": None if _has_dropped_card(diagnosis) else False,
        "no-atomics": False if all(gpu.pcie_atomics for gpu in machine.gpus) and not inspection.is_virtual else None,
        "no-cxx-headers": elsewhere if newest_gcc in machine.system.cxx_header_versions else None,
        "noexec-devices": inspection.noexec_devices,
        "mesa-opencl": bool(diagnosis.installed(diagnosis.landmarks.mesa_opencl)) or elsewhere,
        "no-rocm": not targets.has_any_rocm(diagnosis),
        "no-opencl": not any(each.found for each in inspection.opencl) if inspection.opencl is not None else None,
        "borrowing": any(card.target.borrows for card in diagnosis.cards),
        "no-override": not diagnosis.settings(variables.OVERRIDE),
        "discrete": bool(discrete),
        "integrated": bool(machine.gpus) and not discrete,
        "several-cards": len(discrete) > 1,
        "foreign-rocm": bool(packages.foreign_rocm(diagnosis)),
        "vendor-tree": any(tree.prefix.startswith("/opt/rocm") and tree.prefix not in own for tree in inspection.trees),
        "torch": any("torch" in each.packages for each in pythons_in_use(diagnosis))
        or bool(diagnosis.logged(diagnosis.landmarks.torch_messages)),
    }


def _has_dropped_card(diagnosis: Diagnosis) -> bool:
    """Whether some GPU here is one that the newest release no longer serves, or one that the profiles do not know."""
    catalog = diagnosis.catalog
    newest = matching_releases("latest", catalog)[0]
    known = (catalog.targets.get(gpu.target or "") for gpu in diagnosis.machine.gpus)
    return any(target is None or target.name not in newest.targets for target in known)


def _may_have_newer_kernel(diagnosis: Diagnosis) -> bool:
    running = diagnosis.machine.boot.running
    offers = diagnosis.context.system.kernels if diagnosis.has_profile else ()
    return not (running and offers) or any(running.version[:2] < parse_version(each.version)[:2] for each in offers)
