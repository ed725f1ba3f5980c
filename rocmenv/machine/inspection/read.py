"""Inspects a machine's files, or takes the outcome that a report holds."""

import msgspec

from rocmenv.catalog.diagnosis import load_knowledge
from rocmenv.catalog.model import Catalog
from rocmenv.machine.inspection import apt, driver, settings, trees
from rocmenv.machine.inspection.model import InspectedMachine, Inspection
from rocmenv.machine.model import Machine
from rocmenv.machine.read import read_root
from rocmenv.machine.root import Root
from rocmenv.machine.stores import load_state

INSPECTION = "/rocmenv-inspection.json"


def read_inspected(catalog: Catalog, root: Root) -> InspectedMachine:
    return inspect(read_root(catalog, root), catalog, root)


def inspect(machine: Machine, catalog: Catalog, root: Root) -> InspectedMachine:
    saved = None if root.live else load_state(root, INSPECTION, Inspection)
    return InspectedMachine(**msgspec.structs.asdict(machine), inspection=saved or _search(machine, catalog, root))


def _search(machine: Machine, catalog: Catalog, root: Root) -> Inspection:
    landmarks = load_knowledge().landmarks
    variables = settings.process_variables(root)
    homes = settings.find_homes(root, machine, variables)
    found = trees.read_trees(root, machine)
    units = settings.read_units(root, landmarks.gpu_services)
    nodes = ("/dev/kfd", "/dev/dxg", "/dev/dri")
    return Inspection(
        settings=settings.read_settings(root, variables, homes, units, found),
        services=settings.read_services(root, machine, units),
        trees=found,
        torches=trees.read_torches(root, machine, variables, homes),
        blacklists=driver.read_blacklists(root),
        loaded_driver=driver.loaded_driver(root),
        stale_dkms_trees=driver.stale_trees(root, machine),
        build_errors=driver.build_errors(root, machine),
        dkms_key_enrolled=driver.key_is_enrolled(root, catalog) if machine.boot.secure_boot else None,
        slots={gpu.pci_address: driver.read_slot(root, gpu.pci_address) for gpu in machine.gpus},
        device_nodes=tuple(filter(root.exists, nodes)) if root.exists("/dev") else None,
        has_nvidia=root.exists("/sys/module/nvidia") or root.exists("/usr/lib/wsl/lib/nvidia-smi"),
        drawn_to_nvcc=trees.drawn_to_nvcc(root, found, variables),
        has_display_manager=bool(root.link("/etc/systemd/system/display-manager.service"))
        or any(map(machine.apt.installed, landmarks.display_managers)),
        programs_linked=trees.has_programs(root, "/usr") or trees.has_programs(root, "/usr/local"),
        sources=apt.read_vendor_sources(root, machine, catalog),
        pinned_origins=apt.read_pinned_origins(root, catalog),
    )
