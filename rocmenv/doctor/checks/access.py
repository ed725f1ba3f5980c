"""Whether the devices reach this system, and whether its accounts may open them."""

import shlex
from collections.abc import Iterator

from rocmenv.doctor.checks.installations import installations
from rocmenv.doctor.findings import Diagnosis, Evidence, Observation
from rocmenv.machine.access import READ_WRITE
from rocmenv.machine.inspection.model import Service
from rocmenv.machine.model import Device
from rocmenv.planning.host.access import GROUPS
from rocmenv.planning.host.driver_removal import installed_driver
from rocmenv.planning.rules.cards import device_nodes
from rocmenv.planning.rules.coexistence import wsl_notes


def observe(diagnosis: Diagnosis) -> Iterator[Observation]:
    system = diagnosis.machine.system
    if system.wsl:
        yield from _wsl(diagnosis)
        return
    nodes = diagnosis.inspection.device_nodes
    if system.in_container and diagnosis.cards:
        missing = [path for path in ("/dev/kfd", "/dev/dri") if nodes is not None and path not in nodes]
        missing += [path for card in diagnosis.cards if card.gpu for path in card.gpu.missing_devices]
        for path in dict.fromkeys(missing):
            yield Observation("container-device-access", "error", Evidence("it is not in this container", path))
    # Newer runtimes may not mind it, so it counts only beside a log that fits.
    if diagnosis.inspection.noexec_devices and "devices-noexec" in diagnosis.suspected:
        yield Observation("devices-noexec", "warning", Evidence("/dev is mounted with noexec", "/proc/mounts"))
    for path, device in _devices(diagnosis).items():
        yield from _device(path, device, diagnosis)
    for service, groups in shut_out_services(diagnosis):
        remedy = f"{_usermod_command(service.user, groups)} && sudo systemctl restart {shlex.quote(service.unit)}"
        text = f"{service.unit} runs as {service.user}, who is not in {' and '.join(groups)}"
        yield Observation(
            "device-permissions", "error", Evidence(text, service.path, service.line), remedy, ("root",), True
        )


def shut_out_services(diagnosis: Diagnosis) -> list[tuple[Service, tuple[str, ...]]]:
    """Each service that cannot open the devices, with the groups that it lacks."""
    devices = _devices(diagnosis).values()
    owners = {device.group for device in devices if device.mode & READ_WRITE != READ_WRITE}
    if diagnosis.cards and not devices:
        owners = {GROUPS[0]} & diagnosis.machine.groups.keys()
    return [
        (service, lacking)
        for service in diagnosis.inspection.services
        if service.user != "root" and service.groups is not None
        if (lacking := tuple(sorted(owners.intersection(GROUPS) - set(service.groups))))
    ]


def _devices(diagnosis: Diagnosis) -> dict[str, Device]:
    minors = [minor for card in diagnosis.cards if card.gpu for minor in card.gpu.render_minors]
    paths = device_nodes(minors) if diagnosis.cards else ()
    return {path: device for path, device in diagnosis.machine.probed.devices.items() if path in paths}


def _device(path: str, device: Device, diagnosis: Diagnosis) -> Iterator[Observation]:
    account = diagnosis.machine.probed.account
    text = f"it has mode {device.mode:04o} and group {device.group} ({device.gid})"
    has_usual_group = device.group in GROUPS and device.mode >> 3 & READ_WRITE == READ_WRITE
    if device.accessible:
        if account and has_usual_group and device.group not in account.groups and not device.mode & READ_WRITE:
            evidence = Evidence(f"{text}; {account.name} is let in by name, which may not hold over SSH", path)
            yield Observation("device-permissions", "info", evidence, _usermod_command(account.name, GROUPS))
    elif diagnosis.machine.system.in_container and not (account and has_usual_group and device.group == GROUPS[0]):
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
        yield Observation("device-permissions", "error", evidence, _usermod_command(account.name, GROUPS), fixable=True)


def _usermod_command(user: str, groups: tuple[str, ...]) -> str:
    return f"sudo usermod --append --groups {','.join(groups)} {shlex.quote(user)}"


def _wsl(diagnosis: Diagnosis) -> Iterator[Observation]:
    nodes = diagnosis.inspection.device_nodes
    if nodes is not None and "/dev/dxg" not in nodes:
        evidence = Evidence("it is missing, so Windows passes no GPU on", "/dev/dxg")
        yield Observation("wsl-runtime", "error", evidence, "wsl.exe --update")
    if driver := installed_driver(diagnosis.context):
        remedy = f"sudo apt-get purge {driver.package}"
        yield Observation("wsl-runtime", "warning", diagnosis.package(driver.package), remedy, ("root",))
    for torch in diagnosis.inspection.torches:
        for path in (f"{torch.tree.prefix}/lib/{name}" for name in torch.tree.runtimes if "hsa" in name):
            remedy = f"mv {shlex.quote(path)} {shlex.quote(path + '.bundled')}"
            yield Observation("wsl-runtime", "error", Evidence("PyTorch loads its own runtime", path), remedy)
    # AMD's older line reached the GPU through a package of its own.
    has_bridge = any("4wsl" in name for name in diagnosis.machine.apt.packages)
    for each in installations(diagnosis):
        notes = wsl_notes(each.release, diagnosis.context) if each.release and not each.is_torch else ()
        for note in (note for note in notes if note.id == "wsl-runtime" and not has_bridge):
            yield Observation("wsl-runtime", "warning", Evidence(note.message, each.place))
