"""Plans `rocmenv uninstall`."""

from posixpath import dirname

from rocmenv.errors import RefusedError
from rocmenv.formats.record import Environment
from rocmenv.machine.model import Machine
from rocmenv.planning.apt.ownership import machine_journal, with_edited_notes
from rocmenv.planning.commands.preflight import assemble
from rocmenv.planning.kinds.lifecycle import drop_environment
from rocmenv.planning.plan import Contribution, Note, Plan
from rocmenv.planning.request import Context
from rocmenv.planning.steps import owner_of


def plan_uninstall(environment: Environment, context: Context) -> Plan:
    require_ours(environment)
    parts = drop_environment(environment, context) + Contribution(notes=_what_stays(environment, context.machine))
    parts = with_edited_notes(parts, context.machine)
    return assemble("uninstall", f"uninstall {environment.name}", parts, context.machine, environments=(environment,))


def require_ours(environment: Environment) -> None:
    if environment.external:
        message = f"{environment.name} in {environment.prefix} was not installed by rocmenv, so it is left alone"
        raise RefusedError("external-environment", message, "change it with the tool that installed it")


def _what_stays(environment: Environment, machine: Machine) -> tuple[Note, ...]:
    journal = machine_journal(machine)
    runs = [run for run in journal.runs if run.state != "undone"]
    layer = sorted(
        name
        for name, held in journal.packages.items()
        if held.added and not held.automatic and _is_host_layer(held.owners)
    )
    layer += sorted({dirname(path) + "/*rocmenv*" for path, owners in journal.files.items() if _is_host_layer(owners)})
    layer += dict.fromkeys(
        f"{user} in {' and '.join(groups)}" for run in runs for user, groups in run.memberships.items()
    )
    updated = sorted(
        name
        for run in runs
        for name, change in run.packages.items()
        if change.owner == owner_of(environment) and change.before and change.after
    )
    notes = []
    if layer:
        way = "`rocmenv rollback N` takes back what install N of `rocmenv history` added to it"
        way += ", and `rocmenv uninstall --all` all of it"
        message = f"the host layer stays: {', '.join(layer)}. {way}"
        notes.append(Note("host-layer-stays", "info", message))
    if updated:
        notes.append(Note("updates-stay", "info", f"these were updated on the way, and stay so: {', '.join(updated)}"))
    return tuple(notes)


def _is_host_layer(owners: tuple[str, ...]) -> bool:
    return any(owner.startswith("host:") for owner in owners)
