"""Options for the kernel's modules: those that a card needs, and those that the user asked for."""

from rocmenv.errors import InputError
from rocmenv.planning.apt.ownership import write_step
from rocmenv.planning.apt.packages import HEADER
from rocmenv.planning.plan import Contribution, DriverInUse, Note
from rocmenv.planning.request import Context
from rocmenv.planning.rules.cards import Card, targets_of
from rocmenv.planning.rules.restrictions import why_hands_off
from rocmenv.planning.rules.suitability import is_standing

OWNER = "host:module-options"
PAGES_PER_GIB = 262144
# The system itself must keep some memory.
RESERVED_MB = 2048


def plan_module_options(cards: tuple[Card, ...], driver: DriverInUse, context: Context) -> Contribution:
    parts = _apu_memory(cards, driver, context)
    for target in targets_of(cards):
        if target.module_options:
            parts += _set(target.name, target.module_options.options, target.module_options.reason, context)
        for fault in target.faults:
            if not _unset(fault.workaround, context):
                continue
            if context.request.workarounds:
                parts += _set(fault.id, fault.workaround, fault.text, context)
            elif is_standing(fault):
                message = (
                    f"{target.name}: add --workarounds to set {' '.join(fault.workaround)}, if you meet that fault"
                )
                parts += Contribution(notes=(Note("workaround-offered", "info", message),))
    return parts


def _apu_memory(cards: tuple[Card, ...], driver: DriverInUse, context: Context) -> Contribution:
    gib, memory_mb = context.request.apu_memory_gib, context.machine.system.memory_mb
    if gib is None:
        return Contribution()
    if not any(card.gpu.integrated if card.gpu else card.target.integrated for card in cards):
        raise InputError("no-apu", "--apu-memory is for integrated GPUs, and none is in use", "name one with --gpu")
    if memory_mb and gib * 1024 > memory_mb - RESERVED_MB:
        message = f"--apu-memory {gib} would leave the system too little of its {memory_mb // 1024} GiB"
        raise InputError("apu-memory-too-large", message, f"give at most {(memory_mb - RESERVED_MB) // 1024}")
    options = tuple(f"{name}.pages_limit={gib * PAGES_PER_GIB}" for name in _names_of("ttm", driver, context))
    return _set("apu-memory", options, f"lets the GPU use {gib} GiB", context)


def _names_of(module: str, driver: DriverInUse, context: Context) -> tuple[str, ...]:
    """The module's names: the kernel's own, and those in AMD's driver if that is in use.

    The kernel's name always stays, for a kernel that AMD's driver is not built for.
    """
    drivers = context.catalog.drivers.values() if driver == "dkms" else ()
    return tuple(dict.fromkeys((module, *(name for each in drivers for name in each.renamed_modules.get(module, ())))))


def _unset(options: tuple[str, ...], context: Context) -> list[str]:
    current = {f"{key}={value}" for key, value in context.machine.boot.module_options.items()}
    return [option for option in options if option not in current]


def _set(name: str, options: tuple[str, ...], reason: str, context: Context) -> Contribution:
    machine = context.machine
    path = f"/etc/modprobe.d/rocmenv-{name}.conf"
    unset = _unset(options, context)
    if not unset:
        return Contribution()
    theirs = [key for key, _, _ in (option.partition("=") for option in unset) if key in machine.boot.module_options]
    obstacle = why_hands_off(context)
    if theirs and path not in machine.own_files:
        obstacle = f"{theirs[0]} is already set to {machine.boot.module_options[theirs[0]]}"
    if obstacle:
        return Contribution(notes=(Note("module-option-kept", "warning", f"{' '.join(unset)} is not set: {obstacle}"),))
    text = HEADER + "".join(f"options {option.replace('.', ' ', 1)}\n" for option in options)
    step = write_step(OWNER, {path: text}, machine, summary=f"Set {' '.join(options)}", reason=reason)
    return step + Contribution(reboot=bool(step.steps))
