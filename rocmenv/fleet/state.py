"""A host as `fleet status` shows it, and whether it came back well from a reboot."""

import msgspec

from rocmenv.catalog.diagnosis import load_knowledge
from rocmenv.catalog.model import Catalog
from rocmenv.doctor.diagnose import diagnose
from rocmenv.doctor.findings import Finding
from rocmenv.errors import RocmenvError
from rocmenv.machine.inspection.model import InspectedMachine
from rocmenv.machine.model import Machine
from rocmenv.planning.host.layer import reboot_pending
from rocmenv.planning.plan import Plan
from rocmenv.planning.rules.suitability import installed_firmware, readiness


class State(msgspec.Struct, frozen=True, kw_only=True):
    system: str
    cards: tuple[str, ...]
    kernel: str | None
    # The version of the distribution's package.
    firmware: str | None
    environments: tuple[str, ...]
    # Whether rocmenv has ever changed the host.
    provisioned: bool
    # How it differs from what the inventory asks for.
    drift: tuple[str, ...]
    reboot_due: bool
    findings: tuple[Finding, ...]


def describe_state(machine: InspectedMachine, plan: Plan | None, catalog: Catalog) -> State:
    return State(
        system=machine.system.name,
        cards=tuple(f"{gpu.name} ({gpu.target or 'unknown'})" for gpu in machine.gpus),
        kernel=machine.boot.running.release if machine.boot.running else None,
        firmware=installed_firmware(machine, catalog).package_version,
        environments=tuple(f"{each.name} ({each.release}, {each.kind})" for each in machine.environments),
        provisioned="machine" in machine.journals,
        drift=_drift(machine, plan) if plan else (),
        reboot_due=reboot_pending(machine),
        findings=diagnose(machine, catalog, load_knowledge()),
    )


def require_sound_boot(machine: Machine, plan: Plan, catalog: Catalog) -> None:
    """`plan` is what planning still finds to do after the reboot."""
    running, chosen = machine.boot.running, machine.boot.next
    problems = [f"still to do: {step.summary}" for step in plan.steps]
    if running and chosen and running.release != chosen.release:
        problems.insert(0, f"it runs kernel {running.release}, not {chosen.release}")
    served = {target for environment in plan.environments for target in environment.targets}
    notes = (
        note for gpu in machine.gpus if gpu.target in served or not served for note in readiness(gpu, machine, catalog)
    )
    problems += [note.message for note in notes if note.severity == "error"]
    if problems:
        message = f"the host came back from its reboot, but {'; '.join(problems)}"
        raise RocmenvError("reboot-unsound", message, "on that host: rocmenv doctor")


def _drift(machine: Machine, plan: Plan) -> tuple[str, ...]:
    wanted = {environment.name for environment in plan.environments}
    extra = (each.name for each in machine.environments if not each.external and each.name not in wanted)
    return (*(step.summary for step in plan.steps), *(f"{name} is not in the inventory" for name in extra))
