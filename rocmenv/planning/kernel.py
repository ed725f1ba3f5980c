"""Chooses the least change of kernel that suits the cards."""

import re

import msgspec

from rocmenv.catalog.systems import KernelOffer
from rocmenv.errors import RefusedError
from rocmenv.machine.model import DkmsModule, Kernel
from rocmenv.planning.archive import archive_files
from rocmenv.planning.cards import Card
from rocmenv.planning.holdings import write_step
from rocmenv.planning.limits import why_hands_off
from rocmenv.planning.packages import HEADER, PackageSet
from rocmenv.planning.plan import Contribution, Note
from rocmenv.planning.request import Context
from rocmenv.planning.steps import InstallPackages
from rocmenv.planning.suitability import KERNEL_OLD, kernel_notes, rejects
from rocmenv.versions import Version, parse_version

OWNER = "host:kernel"
GRUB_FILE = "/etc/default/grub.d/zz-rocmenv.cfg"
DRIVER_MODULE = "amdgpu"


class KernelChoice(msgspec.Struct, frozen=True):
    # The kernel that boots once the plan is applied.
    next: Kernel | None
    parts: Contribution = Contribution()


def choose_kernel(cards: tuple[Card, ...], context: Context) -> KernelChoice:
    boot = context.machine.boot
    coming = boot.running if context.machine.system.in_container else boot.next or boot.running
    notes = _judge(coming, cards, context)
    if coming is None or not _falls_short(notes):
        return KernelChoice(coming, Contribution(notes=notes) + _pending_reboot(coming, cards, context))
    if reason := _why_kept(coming, context):
        advice = Note("kernel-kept", "warning" if rejects(notes) else "info", f"the kernel stays as it is: {reason}")
        return KernelChoice(coming, Contribution(notes=(*notes, advice)))

    why = next(note.message for note in notes if _falls_short((note,)))
    at_hand = _best([kernel for kernel in boot.installed if kernel != coming], notes, cards, context)
    if at_hand and (boot.default_is_fixed or at_hand.version > coming.version):
        message = f"the boot loader is set to start {coming.release}; choose {at_hand.release}, which is installed"
        return KernelChoice(coming, Contribution(notes=(*notes, Note("kernel-not-default", "warning", message))))
    offers = {offered_kernel(offer): offer for offer in context.system.kernels}
    newer = [kernel for kernel in offers if kernel_order(kernel) > kernel_order(coming)]
    if chosen := _best([kernel for kernel in newer if not _cost(offers[kernel], context)], notes, cards, context):
        parts = _install(offers[chosen], why, context) + Contribution(notes=_judge(chosen, cards, context))
        return KernelChoice(chosen, parts)
    if at_hand and at_hand.release in boot.grub_entries:
        return KernelChoice(at_hand, boot_by_default(at_hand, why, context))

    costly = _best(newer, notes, cards, context)
    cost = f"{offers[costly].package} would suit it, but {_cost(offers[costly], context)}" if costly else ""
    if rejects(notes):
        raise _refusal(why, cost, cards, context)
    return KernelChoice(coming, Contribution(notes=notes + (Note("kernel-kept", "info", cost),) * bool(cost)))


def offered_kernel(offer: KernelOffer) -> Kernel:
    abi = re.match(r"[\d.]+-(\d+)-", offer.release)
    return Kernel(
        release=offer.release,
        version=parse_version(offer.version),
        abi=int(abi[1]) if abi else None,
        flavour=offer.release.rpartition("-")[2],
        origin="distribution",
    )


def kernel_order(kernel: Kernel) -> tuple[Version, int]:
    """Ubuntu builds one version of Linux several times, and only the ABI number tells which is the later."""
    return kernel.version, kernel.abi or 0


def boot_by_default(kernel: Kernel, why: str, context: Context) -> Contribution:
    entry = context.machine.boot.grub_entries[kernel.release].replace("'", "'\\''")
    files = {GRUB_FILE: f"{HEADER}GRUB_DEFAULT='{entry}'\n"}
    note = f"kernel updates will not boot by default while {GRUB_FILE} is there; rocmenv rollback removes it"
    step = write_step(OWNER, files, context.machine, summary=f"Boot {kernel.release} by default", reason=why)
    return step + Contribution(notes=(Note("kernel-default-fixed", "info", note),), reboot=True)


def _judge(kernel: Kernel | None, cards: tuple[Card, ...], context: Context) -> tuple[Note, ...]:
    return tuple(note for card in cards for note in kernel_notes(card.target, kernel, context.machine))


def _falls_short(notes: tuple[Note, ...]) -> bool:
    return rejects(notes) or any(note.id == KERNEL_OLD for note in notes)


def _best(kernels: list[Kernel], now: tuple[Note, ...], cards: tuple[Card, ...], context: Context) -> Kernel | None:
    """The first that suits fully. One that merely works is worth a change only from one that is rejected."""
    verdicts = [(kernel, _judge(kernel, cards, context)) for kernel in kernels]
    suiting = [kernel for kernel, notes in verdicts if not _falls_short(notes)]
    working = [kernel for kernel, notes in verdicts if rejects(now) and not rejects(notes)]
    return next(iter(suiting + working), None)


def _pending_reboot(coming: Kernel | None, cards: tuple[Card, ...], context: Context) -> Contribution:
    notes = _judge(context.machine.boot.running, cards, context)
    if coming is None or not _falls_short(notes):
        return Contribution()
    message = f"{notes[0].message}; {coming.release} is installed and starts at the next boot"
    return Contribution(notes=(Note("reboot-due", "info", message),), reboot=True)


def _why_kept(coming: Kernel, context: Context) -> str | None:
    boot = context.machine.boot
    derivative = context.catalog.derivatives.get(context.machine.system.derivative or "")
    in_use = (coming, *(kernel for kernel in boot.installed if boot.running and kernel.release == boot.running.release))
    if context.request.keep_kernel:
        return "you gave --keep-kernel"
    if derivative and derivative.own_kernel:
        return derivative.own_kernel
    if reason := why_hands_off(context):
        return reason
    if any(kernel.origin == "custom" for kernel in in_use):
        return "it is not the distribution's, so update it the way that you installed it"
    return None


def _other_modules(context: Context) -> tuple[DkmsModule, ...]:
    leaving = DRIVER_MODULE if context.request.driver == "in-tree" else None
    return tuple(module for module in context.machine.boot.dkms_modules if module.name != leaving)


def _cost(offer: KernelOffer, context: Context) -> str | None:
    """What the machine would lose by this kernel."""
    held = context.machine.apt.packages.get(offer.package)
    if held and held.held:
        return f"you have put {offer.package} on hold"
    if context.machine.boot.secure_boot and not offer.signed:
        return "it is not signed, and Secure Boot is on"
    for module in _other_modules(context):
        limit = context.system.dkms_limits.get(module.name)
        if (
            limit
            and parse_version(module.version) <= parse_version(limit.version)
            and parse_version(offer.version)[:2] > parse_version(limit.newest_kernel)[:2]
        ):
            return f"the DKMS module {module.name} {module.version} builds only up to kernel {limit.newest_kernel}"
    return None


def _install(offer: KernelOffer, why: str, context: Context) -> Contribution:
    machine = context.machine
    modules = tuple(dict.fromkeys(module.name for module in _other_modules(context)))
    with_headers = modules or context.request.driver == "dkms" or machine.apt.installed(offer.headers)
    names = (offer.package, offer.headers) if with_headers else (offer.package,)
    fallbacks = (machine.boot.running, machine.boot.next)
    step = InstallPackages(
        summary=f"Install kernel {offer.version} ({', '.join(names)}) from {offer.suite or context.system.name}",
        reason=why,
        size=offer.size,
        boot_mb=offer.boot_mb,
        owner=OWNER,
        package_set=PackageSet(
            packages=tuple(f"{name}/{offer.suite}" if offer.suite else name for name in names),
            files=archive_files(context, suite=offer.suite, component="main", wanted=names),
            upgrade=names,
        ),
        protect=tuple(dict.fromkeys(kernel.package for kernel in fallbacks if kernel and kernel.package)),
        keep_replaced=True,
        must_build=modules,
    )
    notes = []
    if modules:
        message = f"{', '.join(modules)} will be built for the new kernel; if one fails, the kernel is taken back"
        notes.append(Note("dkms-rebuild", "info", message))
    if machine.boot.default_is_fixed:
        message = "the boot loader has a fixed default, so choose the new kernel in its menu"
        notes.append(Note("kernel-not-default", "warning", message))
    return Contribution(steps=(step,), notes=tuple(notes), reboot=True)


def _refusal(why: str, cost: str, cards: tuple[Card, ...], context: Context) -> RefusedError:
    anyway = "--keep-kernel installs ROCm all the same"
    if cost:
        return RefusedError("kernel-blocked", f"{why}. {cost}", f"resolve that first; {anyway}")
    better = [
        f"{system.distribution.capitalize()} {system.version}"
        for system in context.catalog.systems.values()
        if system.distribution == context.system.distribution
        and system.version
        and parse_version(system.version) > parse_version(context.system.version or system.version)
        and any(not rejects(_judge(offered_kernel(offer), cards, context)) for offer in system.kernels)
    ]
    way_out = f"upgrade to {better[0]}, which offers one" if better else "install a suitable kernel yourself"
    message = f"{why}. No kernel on offer for {context.machine.system.name} suits it"
    return RefusedError("no-suitable-kernel", message, f"{way_out}; {anyway}")
