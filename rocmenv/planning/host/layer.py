"""Plans the host layer: module options, firmware, kernel, driver, pins and device access. Only what falls short."""

from rocmenv.catalog.releases import Release
from rocmenv.machine.bootloader import GRUB_FILE
from rocmenv.machine.model import Machine
from rocmenv.planning.apt.ownership import machine_journal
from rocmenv.planning.host.access import guest_notes, plan_access
from rocmenv.planning.host.bootable import unbooted_notes, without_reboot
from rocmenv.planning.host.driver import plan_driver, uses_dkms
from rocmenv.planning.host.driver_removal import driver_blocks_dpkg
from rocmenv.planning.host.firmware import plan_firmware
from rocmenv.planning.host.guards import plan_guards
from rocmenv.planning.host.kernel import KernelChoice
from rocmenv.planning.host.module_options import plan_module_options
from rocmenv.planning.plan import Contribution, DriverInUse
from rocmenv.planning.request import Context
from rocmenv.planning.rules.cards import Card, targets_of
from rocmenv.planning.rules.restrictions import why_hands_off
from rocmenv.planning.rules.suitability import standing_notes
from rocmenv.planning.rules.updates import automatic_reboot_notes
from rocmenv.planning.steps import ConfigFiles, PrepareBoot

BOOT_OWNERS = ("host:kernel", "host:firmware", "host:module-options", "host:driver")


def plan_host(
    cards: tuple[Card, ...], kernel: KernelChoice, releases: tuple[Release, ...], context: Context
) -> tuple[DriverInUse, Contribution]:
    if not cards:
        return "none", Contribution()
    targets = targets_of(cards)
    kernels = tuple(dict.fromkeys((*context.machine.boot.installed, *filter(None, [kernel.next]))))
    driver, driver_parts = plan_driver(context, targets, releases, kernels)
    in_tree = cards_on_own_driver(cards, context)

    # A new kernel comes after all that its initramfs must hold, and a DKMS driver after the kernels it is built for.
    with_rocm = targets if releases or not context.request.environments else ()
    parts = Contribution(notes=tuple(note for target in with_rocm for note in standing_notes(target)))
    parts += driver_parts if driver_blocks_dpkg(context) else Contribution()
    parts += plan_module_options(cards, driver, context) + plan_firmware(in_tree, context)
    parts += kernel.parts + driver_parts if driver == "dkms" else driver_parts + kernel.parts
    parts += _prepare_boot(parts, kernel, context)
    parts += plan_guards(in_tree, kernel.next, context) + plan_access(cards, context)
    notes = guest_notes(cards, context) + unbooted_notes(cards, context)
    parts += Contribution(notes=notes, reboot=reboot_pending(context.machine))
    if context.request.bootable:
        parts = without_reboot(parts)
    return "none" if context.machine.system.wsl else driver, parts


def cards_on_own_driver(cards: tuple[Card, ...], context: Context) -> tuple[Card, ...]:
    """The cards that the kernel's own driver and the distribution's firmware must suit. AMD's driver brings both."""
    return () if uses_dkms(context, tuple(card.target for card in cards)) else cards


def reboot_pending(machine: Machine) -> bool:
    return machine.boot.boot_id is not None and machine_journal(machine).reboot_after == machine.boot.boot_id


def _prepare_boot(parts: Contribution, kernel: KernelChoice, context: Context) -> Contribution:
    needed = (parts.reboot and parts.steps) or (_was_interrupted(context.machine) and not why_hands_off(context))
    if not needed or any(isinstance(step, PrepareBoot) for step in parts.steps):
        return Contribution()
    step = PrepareBoot(
        summary="Prepare the next boot",
        reason="the kernel reads its firmware and options from the initramfs",
        rebuild_initramfs=True,
        kernel=kernel.next.release if kernel.next else None,
        update_grub=any(isinstance(step, ConfigFiles) and GRUB_FILE in step.files for step in parts.steps),
    )
    notes = () if context.request.bootable else automatic_reboot_notes(context.machine)
    return Contribution(steps=(step,), notes=notes, reboot=True)


def _was_interrupted(machine: Machine) -> bool:
    """Whether the last run stopped between a change to what boots and preparing that boot."""
    last = next(reversed(machine_journal(machine).runs), None)
    if last is None or last.state != "started" or last.boot_prepared or not machine.gpus:
        return False
    owners = {change.owner for change in last.packages.values()} | {change.owner for change in last.files.values()}
    return not owners.isdisjoint(BOOT_OWNERS)
