"""Kernels as they really are: `uname -r` on Debian 12 and on Ubuntu hides the upstream version."""

import re
from typing import Literal

import msgspec

from rocmenv.machine.model import Apt, Kernel, Package, System
from rocmenv.machine.modules import DRIVER_MODULE, read_modules
from rocmenv.machine.root import Root
from rocmenv.machine.text import natural_order, only_lines
from rocmenv.versions import Version, parse_version

RELEASE = r"\d{1,4}\.\d{1,4}(?!\d)[\w.+~-]{0,64}"
# Debian and Ubuntu name an image linux-image-RELEASE, Proxmox VE proxmox-kernel-RELEASE.
# Other names of that shape, such as nvidia-kernel-RELEASE, are modules.
_IMAGE_PACKAGE = re.compile(
    rf"(?:linux-image(?:-unsigned)?-|(?:proxmox|pve)-kernel-(?=\d+\.\d+\.\d+-\d))({RELEASE}?)(?<!-dbg)(?<!-dbgsym)(?:-(?:un)?signed)?"
)
_PARTS = re.compile(r"[\d.]+(?:-rc\d+)?(?:\+[a-z][\w+.]*)?(?:-0\.[a-z]+\d*(?=\.))?(?:[-.](\d+)(?=-|$))?[-+]?(.*)")
_OWN_NAMING = {
    "debian": re.compile(r"[\d.]+(-rc\d+)?(-\d+|-0\.\w+\.\d+|\+(deb|bpo)[\d+.]*)?(-cloud|-rt)?-(amd64|arm64)"),
    "ubuntu": re.compile(r"\d+\.\d+\.0-\d{1,4}-[a-z]+(-(64k|fde|iotg|fips|lowlatency))?"),
}
# The source package that the kernel's own `make bindeb-pkg` names.
_SELF_BUILT_SOURCE = re.compile(r"linux-(upstream|\d+\.\d+\.\d+.*)")
# Mainline builds and Pop!_OS put a long version stamp where the ABI number stands.
MAX_ABI_DIGITS = 4
_config_lines = only_lines(r"# Linux/|(?:# )?CONFIG_FW_LOADER_COMPRESS")


def running_release(root: Root) -> str:
    release = root.text("/proc/sys/kernel/osrelease").strip() or "".join(_banner(root).split()[2:3])
    return release if re.fullmatch(RELEASE, release) else ""


def read_kernels(root: Root, system: System, apt: Apt) -> tuple[Kernel | None, tuple[Kernel, ...]]:
    """The running kernel, and the installed ones from the oldest to the newest as GRUB orders them."""
    packages = {match[1]: name for name in apt.packages if (match := _IMAGE_PACKAGE.fullmatch(name))}
    images = (re.fullmatch(rf"vmlinuz-({RELEASE})", name) for name in root.names("/boot"))
    releases = {match[1] for match in images if match and not match[1].endswith((".old", ".bak", "-new", "-tmp"))}
    releases |= {release for release, name in packages.items() if apt.installed(name)}
    installed = [_describe(root, system, apt, name, packages.get(name)) for name in sorted(releases, key=_menu_order)]
    release = running_release(root)
    if not release:
        return None, tuple(installed)
    running = next((kernel for kernel in installed if kernel.release == release), None)
    running = running or _describe(root, system, apt, release, packages.get(release))
    # A guest's files say nothing of its host's kernel, and a loaded module outlives its file.
    if system.is_guest:
        running = msgspec.structs.replace(running, has_amdgpu=None, added_modules=())
    elif running.has_amdgpu is False and root.exists(f"/sys/module/{DRIVER_MODULE}"):
        running = msgspec.structs.replace(running, has_amdgpu=True)
    # The package may have been upgraded in place since the boot, so the kernel's own word comes first.
    stated = _stated_version(root, running.version)
    running = msgspec.structs.replace(running, version=stated or running.version)
    return running, tuple(_no_older_than(running, kernel) for kernel in installed)


def kernel_config(root: Root, release: str) -> str:
    """The few lines of a kernel's build configuration that matter here."""
    return root.text(f"/boot/config-{release}", _config_lines)


def _describe(root: Root, system: System, apt: Apt, release: str, package_name: str | None) -> Kernel:
    package = apt.packages[package_name] if package_name else None
    clues = re.findall(rf"# Linux/\S+ ({RELEASE})", kernel_config(root, release))
    clues += re.findall(RELEASE, package.version)[:1] if package else []
    named = parse_version(release)[:3]
    parts = _PARTS.fullmatch(release)
    abi, flavour = parts.groups() if parts else (None, "")
    modules = read_modules(root, release, apt)
    return Kernel(
        release=release,
        version=max([named, *_in_series(clues, named)]),
        abi=int(abi) if abi and len(abi) <= MAX_ABI_DIGITS else None,
        flavour=flavour,
        package=package_name,
        origin=_origin(system, release, package),
        has_amdgpu=modules.has_amdgpu,
        added_modules=modules.added,
    )


def _origin(system: System, release: str, package: Package | None) -> Literal["distribution", "custom", "unknown"]:
    naming = _OWN_NAMING.get(system.distribution or "")
    if not naming:
        return "unknown"
    self_built = package and _SELF_BUILT_SOURCE.fullmatch(package.source or "")
    return "distribution" if naming.fullmatch(release) and not self_built else "custom"


def _banner(root: Root) -> str:
    """/proc/version without the account and host that built the kernel."""
    return root.text("/proc/version", lambda text: re.sub(r" \([^()@]*@[^()]*\)", "", text))


def _stated_version(root: Root, series: Version) -> Version | None:
    """The upstream version that the running kernel states, if it does.

    Ubuntu's signature ends with the upstream version. Debian puts its package's version after the build number.
    """
    clues = re.findall(rf" ({RELEASE})\s*$", root.text("/proc/version_signature"))
    clues += re.findall(rf" Debian ({RELEASE})", _banner(root).partition(" #")[2])
    return next(iter(_in_series(clues, series)), None)


def _in_series(clues: list[str], series: Version) -> list[Version]:
    return [version[:3] for version in map(parse_version, clues) if version[:2] == series[:2]]


def _no_older_than(running: Kernel, kernel: Kernel) -> Kernel:
    """`kernel`, with its version raised to the running one's if it is a later build of the same line.

    Sometimes only the running kernel tells its upstream version.
    """
    same_line = (parse_version(kernel.release), kernel.flavour) == (parse_version(running.release), running.flavour)
    if same_line and (kernel.abi or 0) >= (running.abi or 0) and kernel.version < running.version:
        return msgspec.structs.replace(kernel, version=running.version)
    return kernel


def _menu_order(release: str) -> tuple[Version, bool, list[tuple[int, str]]]:
    return parse_version(release), not re.search(r"[-\d]rc\d", release), natural_order(release)
