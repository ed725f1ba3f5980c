"""Plans for an image that another machine will boot, such as a node's image in a Dockerfile or a chroot."""

from msgspec.structs import replace

from rocmenv.errors import InputError
from rocmenv.planning.plan import Contribution, Note
from rocmenv.planning.request import Context
from rocmenv.planning.rules.cards import Card
from rocmenv.planning.steps import PrepareBoot


def as_booted_elsewhere(context: Context) -> Context:
    """Forgets all that is true only of the machine that builds the image: its cards, kernel, memory and firmware."""
    machine, boot = context.machine, context.machine.boot
    if not context.request.targets:
        message = "--bootable needs the card of the machine that will boot this image"
        raise InputError("usage", message, 'name it: rocmenv install --bootable --gpu "RX 7900 XTX"')
    of_this_boot = {word.partition("=")[0].replace("-", "_") for word in boot.command_line}
    boot = replace(
        boot,
        running=None,
        next=boot.default,
        secure_boot=None,
        boot_id=None,
        command_line=(),
        module_options={key: value for key, value in boot.module_options.items() if key not in of_this_boot},
    )
    system = replace(machine.system, in_container=False, wsl=False, memory_mb=None)
    return context.with_machine(gpus=(), system=system, boot=boot)


def without_reboot(parts: Contribution) -> Contribution:
    """`parts` with no reboot due: the image's first boot sees every change, and its builder must not reboot."""
    steps = tuple(replace(step, reboot_due=False) if isinstance(step, PrepareBoot) else step for step in parts.steps)
    return replace(parts, steps=steps, reboot=False)


def unbooted_notes(cards: tuple[Card, ...], context: Context) -> tuple[Note, ...]:
    """Says why kernel and firmware are left alone where these files are not what the machine booted."""
    machine, request = context.machine, context.request
    if request.bootable or not request.host or machine.system.wsl or not cards:
        return ()
    # A guest that was given a card is at work, and no image in the making.
    if request.environments and any(card.gpu and not card.gpu.missing_devices for card in cards):
        return ()
    way = "If it is an image that a machine will boot, add --bootable and --gpu"
    if machine.system.in_container:
        message = f"this is a container, so the kernel and firmware are its host's and are not installed here. {way}"
    elif not machine.boot.installed and not request.environments:
        # Neither BuildKit nor a chroot leaves a mark.
        message = f"this system has no kernel of its own, so the one that runs was judged and none is installed. {way}"
    else:
        return ()
    return (Note("not-booted-here", "info", message),)
