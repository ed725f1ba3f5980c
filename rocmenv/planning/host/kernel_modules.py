"""What a change of kernel means for the machine's other modules: each comes along, or rules the kernel out."""

import re
from fnmatch import fnmatchcase
from posixpath import basename, dirname

from rocmenv.catalog.systems import KernelOffer
from rocmenv.machine.model import DkmsModule, Kernel
from rocmenv.machine.modules import DRIVER_MODULE, module_name
from rocmenv.planning.plan import first_few
from rocmenv.planning.request import Context
from rocmenv.versions import parse_version

# How many modules a message names. The rest are counted.
NAMED_MODULES = 3
# The parts of a kernel itself, among the packages that are named after it.
_KERNELS_OWN = re.compile(r"linux-modules(-extra)?|linux-(?!.*modules).*")


def dkms_modules(context: Context) -> tuple[DkmsModule, ...]:
    leaving = DRIVER_MODULE if context.request.driver == "in-tree" else None
    return tuple(module for module in context.machine.boot.dkms_modules if module.name != leaving)


def self_building_modules(context: Context) -> list[str]:
    """The modules that their maker's service builds again when a new kernel boots, as VirtualBox's does."""
    names = {module_name(path) for kernel in _in_use(context) for path in kernel.added_modules}
    return sorted(name for name in names if _builds_itself(name, context))


def module_metapackages(line: str | None, context: Context) -> tuple[str, ...]:
    """The packages that bring the distribution's prebuilt modules for each kernel of a line."""
    return tuple(
        dict.fromkeys(
            naming.metapackage.replace("{module}", module).replace("{line}", line)
            for naming in context.system.prebuilt_modules
            if naming.metapackage and line
            for kernel in _in_use(context)
            for module in _packaged_as(naming.package, kernel, context)
        )
    )


def module_patterns(context: Context) -> tuple[str, ...]:
    """For each prebuilt module, a shell pattern for its package, in which {kernel} stands for a new kernel."""
    families = {family for kernel in _in_use(context) for family in _families(kernel, context)}
    return tuple(f"*modules-{family}*-{{kernel}}" for family in sorted(families))


def has_foreign_modules(context: Context) -> bool:
    return any(_foreign(kernel, context) for kernel in _in_use(context))


def lost_by_offer(offer: KernelOffer, context: Context) -> str | None:
    """Why a module would be missing from this kernel."""
    for module in dkms_modules(context):
        limit = context.system.dkms_limits.get(module.name)
        if (
            limit
            and parse_version(module.version) <= parse_version(limit.version)
            and parse_version(offer.version)[:2] > parse_version(limit.newest_kernel)[:2]
        ):
            return f"the DKMS module {module.name} {module.version} builds only up to kernel {limit.newest_kernel}"
    for kernel in _in_use(context):
        if stranded := _foreign(kernel, context) | (set() if offer.line else _families(kernel, context)):
            names = first_few(sorted(stranded), NAMED_MODULES)
            return f"it would lack {names}, which {kernel.release} has and neither apt nor DKMS would bring"
    return None


def lost_by_switch(other: Kernel, context: Context) -> str | None:
    """Why a module is missing from another kernel that is installed."""
    lost: set[str] = set()
    for kernel in _in_use(context):
        lost |= _foreign(kernel, context) - _foreign(other, context)
        lost |= _families(kernel, context) - _families(other, context)
        lost |= {
            module.name
            for module in dkms_modules(context)
            if kernel.release in module.built_for and other.release not in module.built_for
        }
    return f"it lacks {first_few(sorted(lost), NAMED_MODULES)}, which the present kernel has" if lost else None


def _in_use(context: Context) -> tuple[Kernel, ...]:
    return tuple(filter(None, (context.machine.boot.running, context.machine.boot.next)))


def _packaged_as(template: str, kernel: Kernel, context: Context) -> list[str]:
    """The modules, such as nvidia-535-server, whose package for this kernel is installed."""
    before, _, after = template.replace("{kernel}", kernel.release).partition("{module}")
    pattern = re.compile(f"{re.escape(before)}(.+){re.escape(after)}")
    extra = context.system.extra_modules
    own = extra and extra.package.replace("{kernel}", kernel.release)
    return [match[1] for name in context.machine.apt.packages if name != own and (match := pattern.fullmatch(name))]


def _families(kernel: Kernel, context: Context) -> set[str]:
    """The first word of each prebuilt module, since a metapackage may lead from nvidia-535 on to nvidia-580."""
    namings = context.system.prebuilt_modules
    return {module.partition("-")[0] for each in namings for module in _packaged_as(each.package, kernel, context)}


def _foreign(kernel: Kernel, context: Context) -> set[str]:
    """The modules that a vendor's installer, module-assistant or `make install` built for this one kernel."""
    suffix, families = f"-{kernel.release}", _families(kernel, context)
    stems = (name.removesuffix(suffix) for name in context.machine.apt.packages if name.endswith(suffix))
    packages = {stem for stem in stems if not _KERNELS_OWN.fullmatch(stem) and families.isdisjoint(stem.split("-"))}
    # Ubuntu links NVIDIA's modules as their package is installed, so dpkg does not list them.
    files = (path for path in kernel.added_modules if basename(dirname(path)).partition("-")[0] not in families)
    return packages | {f"{name}.ko" for name in map(module_name, files) if not _builds_itself(name, context)}


def _builds_itself(name: str, context: Context) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in context.system.self_building_modules)
