"""Whether the devices reach this system, and whether its accounts may open them."""

import shlex
from collections.abc import Iterator

from rocmenv.doctor.checks.installations import installations
from rocmenv.doctor.findings import Evidence, Observation, Patient
from rocmenv.machine.inspection.model import Service
from rocmenv.machine.model import Device
from rocmenv.planning.access import GROUPS
from rocmenv.planning.coexistence import wsl_notes
from rocmenv.planning.driver_removal import installed_driver

READ_WRITE = 0o6


def observe(patient: Patient) -> Iterator[Observation]:
    system = patient.machine.system
    if system.wsl:
        yield from _wsl(patient)
        return
    nodes = patient.inspection.device_nodes
    if system.in_container and patient.cards:
        missing = [path for path in ("/dev/kfd", "/dev/dri") if nodes is not None and path not in nodes]
        missing += [path for card in patient.cards if card.gpu for path in card.gpu.missing_devices]
        for path in dict.fromkeys(missing):
            yield Observation("container-device-access", "error", Evidence("it is not in this container", path))
    for path, device in _devices(patient).items():
        yield from _device(path, device, patient)
    for service, groups in shut_out_services(patient):
        remedy = f"{_joining(service.user, groups)} && sudo systemctl restart {shlex.quote(service.unit)}"
        text = f"{service.unit} runs as {service.user}, who is not in {' and '.join(groups)}"
        yield Observation(
            "device-permissions", "error", Evidence(text, service.path, service.line), remedy, ("root",), True
        )


def shut_out_services(patient: Patient) -> list[tuple[Service, tuple[str, ...]]]:
    """Each service that cannot open the devices, with the groups that it lacks."""
    devices = _devices(patient).values()
    owners = {device.group for device in devices if device.mode & READ_WRITE != READ_WRITE}
    if patient.cards and not devices:
        owners = {GROUPS[0]} & patient.machine.groups.keys()
    return [
        (service, lacking)
        for service in patient.inspection.services
        if service.user != "root" and service.groups is not None
        if (lacking := tuple(sorted(owners.intersection(GROUPS) - set(service.groups))))
    ]


def _devices(patient: Patient) -> dict[str, Device]:
    minors = [minor for card in patient.cards if card.gpu for minor in card.gpu.render_minors]
    paths = ("/dev/kfd", *(f"/dev/dri/renderD{minor}" for minor in minors)) if patient.cards else ()
    return {path: device for path, device in patient.machine.manifest.devices.items() if path in paths}


def _device(path: str, device: Device, patient: Patient) -> Iterator[Observation]:
    account = patient.machine.manifest.account
    text = f"it has mode {device.mode:04o} and group {device.group} ({device.gid})"
    has_usual_group = device.group in GROUPS and device.mode >> 3 & READ_WRITE == READ_WRITE
    if device.accessible:
        if account and has_usual_group and device.group not in account.groups and not device.mode & READ_WRITE:
            evidence = Evidence(f"{text}; {account.name} is let in by name, which may not hold over SSH", path)
            yield Observation("device-permissions", "info", evidence, _joining(account.name, GROUPS))
    elif patient.machine.system.in_container and not (account and has_usual_group and device.group == GROUPS[0]):
        yield Observation("container-device-access", "error", Evidence(f"{text}, and cannot be opened here", path))
    elif account is None or not has_usual_group or device.group in account.session_groups:
        evidence = Evidence(f"{text}, and cannot be opened; a udev rule or a cgroup has changed that", path)
        yield Observation(
            "device-permissions", "error", evidence, "grep -rE 'kfd|renderD' /etc/udev/rules.d", ("root",)
        )
    elif device.group in account.groups:
        way = "Log out and in again; until then newgrp gives one shell the group"
        evidence = Evidence(f"{text}; {account.name} joined that group after this login began. {way}", path)
        yield Observation("device-permissions", "error", evidence, f"newgrp {device.group}", ("login",))
    else:
        evidence = Evidence(f"{text}, and {account.name} is not in that group", path)
        yield Observation("device-permissions", "error", evidence, _joining(account.name, GROUPS), fixable=True)


def _joining(user: str, groups: tuple[str, ...]) -> str:
    return f"sudo usermod --append --groups {','.join(groups)} {shlex.quote(user)}"


def _wsl(patient: Patient) -> Iterator[Observation]:
    nodes = patient.inspection.device_nodes
    if nodes is not None and "/dev/dxg" not in nodes:
        evidence = Evidence("it is missing, so Windows passes no GPU on", "/dev/dxg")
        yield Observation("wsl-runtime", "error", evidence, "wsl.exe --update")
    if driver := installed_driver(patient.context):
        remedy = f"sudo apt-get purge {driver.package}"
        yield Observation("wsl-runtime", "warning", patient.package(driver.package), remedy, ("root",))
    for torch in patient.inspection.torches:
        for path in (f"{torch.tree.prefix}/lib/{name}" for name in torch.tree.runtimes if "hsa" in name):
            remedy = f"mv {shlex.quote(path)} {shlex.quote(path + '.bundled')}"
            yield Observation("wsl-runtime", "error", Evidence("PyTorch loads its own runtime", path), remedy)
    # AMD's older line reached the GPU through a package of its own.
    has_bridge = any("4wsl" in name for name in patient.machine.apt.packages)
    for each in installations(patient):
        notes = wsl_notes(each.release, patient.context) if each.release and not each.is_torch else ()
        for note in (note for note in notes if note.id == "wsl-runtime" and not has_bridge):
            yield Observation("wsl-runtime", "warning", Evidence(note.message, each.place))
