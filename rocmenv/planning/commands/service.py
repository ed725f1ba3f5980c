"""Plans `rocmenv service add` and `rocmenv service remove`."""

import shlex

from msgspec.structs import replace

from rocmenv.errors import InputError, RefusedError
from rocmenv.formats.record import Environment, Scope
from rocmenv.formats.unit import NAME, Unit, unit_text
from rocmenv.machine.model import Account, Machine
from rocmenv.machine.systemd import Systemd, UnitState
from rocmenv.planning.apt.ownership import is_foreign_text
from rocmenv.planning.commands.damaged_store import require_journals
from rocmenv.planning.commands.preflight import assemble
from rocmenv.planning.commands.service_effects import removal
from rocmenv.planning.host.access import GROUPS
from rocmenv.planning.host.engines import plan_acl
from rocmenv.planning.host.lingering import start_lingering
from rocmenv.planning.plan import Contribution, Note, Plan
from rocmenv.planning.request import Context
from rocmenv.planning.rules.services import Service, service_owner, services
from rocmenv.planning.steps import DeviceGroups, SetService
from rocmenv.planning.workloads.specs import find_workload

ACTION = "service"
# Without it systemd cannot start a user's own manager.
SESSIONS_PACKAGE = "libpam-systemd"


def plan_service_add(
    unit: Unit,
    path: str,
    workload: str | None,
    environment: Environment,
    found: UnitState,
    systemd: Systemd,
    context: Context,
) -> Plan:
    """Plans a service, in place of an earlier one of its name. `found` is what is at `path` now."""
    machine = context.machine
    _require_text(unit)
    require_journals(machine)
    earlier = next((each for each in services(machine) if each.path == path), None)
    _require_free(unit.name, path, earlier, found, machine)
    if unit.scope == "machine":
        unit, preparation = _for_machine(unit, environment, machine), Contribution()
    else:
        account = _require_user_manager(machine)
        unit = replace(unit, machine_id=systemd.machine_id)
        preparation = start_lingering(account, systemd, machine)
    text, command = unit_text(unit), printable(shlex.join(unit.command))
    parts = preparation
    if (found.text, found.state, found.is_enabled) != (text, "running", True):
        verb = "Add" if earlier is None else "Start" if found.text == text else "Replace"
        step = SetService(
            summary=f"{verb} {path}, and see that it stays up",
            reason=f"runs {command} in {environment.name}" + (f", as {unit.account}" if unit.account else ""),
            scope=unit.scope,
            owner=service_owner(unit.name, environment.name, workload),
            path=path,
            text=text,
        )
        access = _access(account, environment, systemd, context) if unit.scope == "user" else Contribution()
        parts = access + preparation + Contribution(steps=(step,), notes=_card_notes(environment, machine))
    return assemble(ACTION, f"add the service {unit.name}", parts, machine)


def plan_service_remove(service: Service, found: UnitState, machine: Machine) -> Plan:
    require_journals(machine)
    parts = Contribution(steps=(removal(service, f"its unit is {service.path}"),))
    if is_edited(service, found, machine):
        message = f"keeping {service.path}, disabled: it was changed after rocmenv wrote it"
        parts += Contribution(notes=(Note("file-stays", "info", message),))
    return assemble(ACTION, f"remove the service {service.name}", parts, machine)


def find_service(name: str, scope: Scope | None, machine: Machine) -> Service:
    """The service of this name. Without a scope, the user's own comes first."""
    require_journals(machine)
    known = [each for each in services(machine) if scope in (None, each.scope)]
    if found := next((each for each in known if each.name == name), None):
        return found
    others = f"; there are {', '.join(each.name for each in known)}" if known else ""
    if machine.probed.privilege == "root" and machine.probed.account:
        others += "; under sudo, a user's own are not seen"
    raise InputError("unknown-service", f"no service is called {name[:80]!r}{others}", "rocmenv service list")


def server_of(name: str, environment: Environment, context: Context) -> tuple[str, tuple[str, ...]]:
    """The name of the workload that `name` means, and the command of its server."""
    hint = f"rocmenv service add {name} -- COMMAND"
    try:
        workload = find_workload(name, context.catalog)
    except InputError:
        raise InputError("usage", f"no command is given, and no workload is called {name}", hint) from None
    if not workload.server:
        raise InputError("no-server", f"{workload.name} has no server that starts without arguments", hint)
    if workload.name not in environment.builds:
        holder = next((each for each in context.machine.environments if workload.name in each.builds), None)
        hint = f"rocmenv service add {name} --env {holder.name}" if holder else f"rocmenv add {workload.name}"
        raise InputError("workload-absent", f"{environment.name} does not hold {workload.name}", hint)
    return workload.name, workload.server


def require_service_name(name: str) -> None:
    if not NAME.fullmatch(name):
        hint = "use up to 64 letters, digits, dots, dashes and underscores, as in: rocmenv service add llama -- COMMAND"
        raise InputError("bad-name", f"{name[:80]!r} cannot name a service", hint)


def require_systemd(systemd: Systemd, machine: Machine) -> None:
    if systemd.is_running:
        return
    hint = "have whatever supervises programs here start: rocmenv run -- COMMAND"
    if machine.system.wsl:
        hint = "put systemd=true under [boot] in /etc/wsl.conf, and restart WSL"
    raise RefusedError("no-systemd", "a service needs systemd, which is not running on this machine", hint)


def is_edited(service: Service, found: UnitState, machine: Machine) -> bool:
    return is_foreign_text(found.text, service.path, machine.journals[service.scope])


def _require_text(unit: Unit) -> None:
    """Refuses what D-Bus does not carry. systemd would start such a unit, and then could not show its state."""
    for word in (*unit.rocmenv, *unit.options, *unit.command, *unit.variables.values()):
        # Bytes that are not UTF-8, and Unicode's noncharacters.
        if any(
            0xD800 <= code <= 0xDFFF or 0xFDD0 <= code <= 0xFDEF or code & 0xFFFE == 0xFFFE for code in map(ord, word)
        ):
            message = f"systemd takes only UTF-8 text, which {printable(word[:80])} is not"
            raise InputError("usage", message, "put it into a script, and make that the command")


def _require_free(name: str, path: str, earlier: Service | None, found: UnitState, machine: Machine) -> None:
    if found.text is not None and (earlier is None or is_edited(earlier, found, machine)):
        whose = "was changed after rocmenv wrote it" if earlier else "is there already, and is not rocmenv's"
        raise RefusedError("unit-taken", f"{path} {whose}", f"give another name than {name}, or move that file away")


def _for_machine(unit: Unit, environment: Environment, machine: Machine) -> Unit:
    if environment.scope != "machine":
        message = f"{environment.name} is in your own store, so the machine cannot run a service in it"
        raise RefusedError("not-machine-wide", message, "leave out --system and --user; your own starts at boot too")
    # Other users enter the unpacked image.
    needs_docker = environment.details.get("engine") == "docker" and unit.account == "root"
    wants = ("network-online.target", *(["docker.service"] if needs_docker else []))
    # A group that does not exist would keep the unit from starting.
    return replace(unit, wants=wants, groups=tuple(group for group in GROUPS if group in machine.groups))


def _require_user_manager(machine: Machine) -> Account:
    if machine.probed.account is None:
        raise RefusedError("unknown-user", "your id has no name, so systemd runs no service for it", "ask root for one")
    if not machine.apt.installed(SESSIONS_PACKAGE):
        message = f"a user's own service needs {SESSIONS_PACKAGE}, which is not installed"
        raise RefusedError("no-user-manager", message, f"sudo apt-get install {SESSIONS_PACKAGE}")
    return machine.probed.account


def _access(account: Account, environment: Environment, systemd: Systemd, context: Context) -> Contribution:
    """Plans the way to the GPU for a user's service, which has the groups that their systemd started with.

    Starting that again would end the user's desktop, so an access list serves until the next boot.
    """
    machine = context.machine

    def is_lacking(gid: int | None) -> bool:
        return systemd.manager_groups is not None and gid not in systemd.manager_groups

    if environment.details.get("engine") == "docker" and environment.scope == "user":
        if "docker" in account.groups and is_lacking(machine.groups.get("docker")):
            message = "your systemd started before you joined the group docker, so its services cannot reach Docker"
            hint = f"reboot, or end your desktop and services with: sudo systemctl restart user@{account.uid}"
            raise RefusedError("stale-groups", message, hint)
        return Contribution()
    devices = {
        path: each for path, each in machine.probed.devices.items() if each.group in GROUPS and not each.mode & 6
    }
    missing = tuple(sorted({each.group for each in devices.values()}.difference(account.groups)))
    closed = tuple(path for path, each in devices.items() if is_lacking(each.gid))
    if (missing or closed) and machine.probed.privilege == "none":
        cause = (
            f"you are not in {' and '.join(missing)}" if missing else "your systemd started before you joined its group"
        )
        remedy = f"adduser {account.name} {missing[0]}, and a reboot" if missing else "a reboot"
        message = f"the service may lose the GPU when you log out, since {cause}; ask an administrator for {remedy}"
        return Contribution(notes=(Note("device-permissions", "warning", message),))
    parts = Contribution()
    if missing:
        summary = f"Add {account.name} to {' and '.join(missing)}"
        reason = "only its members have the GPU while they are not logged in"
        parts += Contribution(steps=(DeviceGroups(summary=summary, reason=reason, user=account.name, join=missing),))
    if closed:
        reason = f"{account.name}'s systemd lacks the GPU's group until the next boot, and so do its services"
        parts += plan_acl(account, closed, reason, context)
    return parts


def _card_notes(environment: Environment, machine: Machine) -> tuple[Note, ...]:
    if not environment.targets or machine.system.wsl or any(gpu.target in environment.targets for gpu in machine.gpus):
        return ()
    message = f"no card here is {' or '.join(environment.targets)}, so the service has no GPU"
    return (Note("no-card", "warning", message),)


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
