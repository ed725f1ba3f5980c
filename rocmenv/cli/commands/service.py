"""`rocmenv service`"""

import os
import shlex
import shutil
import sys
from typing import Annotated

import msgspec
import typer

import rocmenv
from rocmenv.cli.changes import carry_out, conclude, confirm_and_apply, read_context
from rocmenv.cli.commands.run import Gpus, Volumes
from rocmenv.cli.fast.run import OWN_FAILURE, become, callers_variables, identities
from rocmenv.cli.options import DryRun, Env, Json, Yes
from rocmenv.cli.render.output import print_json, print_table, say
from rocmenv.cli.render.plans import plan_fields
from rocmenv.environments import service as inside
from rocmenv.environments.container.view import SYSTEM_PATH, require_working_directory
from rocmenv.environments.hook import own_command
from rocmenv.environments.launch import command_for
from rocmenv.environments.select import all_records, named, select
from rocmenv.environments.store import Record
from rocmenv.environments.variables import variables_of
from rocmenv.errors import InputError, RefusedError, RocmenvError
from rocmenv.formats.record import Environment, Scope
from rocmenv.formats.unit import ENVIRONMENT_GONE, MACHINE_UNITS, USER_UNITS, Unit, command_in, unit_name
from rocmenv.machine.model import Machine
from rocmenv.machine.systemd import Login, find_login, may_reach, read_systemd, read_unit
from rocmenv.planning.commands import service as planning
from rocmenv.planning.commands.damaged_store import require_journals
from rocmenv.planning.commands.rollback import plan_rollback
from rocmenv.planning.plan import Plan
from rocmenv.planning.rules.history import last_undoable
from rocmenv.planning.rules.services import Service, services

app = typer.Typer(help="Keep a command or a workload's server running, from boot on.", rich_markup_mode="markdown")

# These say where the stores, the profiles and the images are. No other variable of the caller's goes into a unit.
SETTINGS = ("ROCMENV_HOME", "ROCMENV_PROFILES")
USERS_SETTINGS = (
    "XDG_DATA_HOME",
    "XDG_CONFIG_HOME",
    "XDG_CACHE_HOME",
    "DOCKER_HOST",
    "DOCKER_CONTEXT",
    "STORAGE_DRIVER",
)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The service's name.", show_default=False)]
Words = Annotated[
    list[str] | None,
    typer.Argument(metavar="[-- COMMAND...]", help="By default the server of the workload NAME.", show_default=False),
]
System = Annotated[bool, typer.Option("--system", help="The machine's service, not your own. For root it always is.")]


@app.command()
def add(
    name: Name,
    argv: Words = None,
    environment_name: Env = None,
    system: System = False,
    user: Annotated[
        str | None, typer.Option("--user", metavar="USER", help="Whom the machine's service runs as. By default you.")
    ] = None,
    gpus: Gpus = None,
    volumes: Volumes = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Start a command in an environment now and at every boot, and again when it fails.

    It replaces a service of the same name. One that does not stay up is taken back.
    """
    planning.require_service_name(name)
    if argv and (not argv[0] or argv[0].startswith("-")):
        raise InputError("usage", f"{argv[0]!r} is no command", "rocmenv service add NAME -- COMMAND")
    context, systemd = read_context(), read_systemd()
    planning.require_systemd(systemd, context.machine)
    record = select(environment_name, os.environ).record
    environment = msgspec.convert(record, Environment)
    workload, words = (None, tuple(argv)) if argv else planning.server_of(name, environment, context)
    scope: Scope = "machine" if system or user is not None else context.own_scope
    login = _login(user, scope, context.machine)
    carried = (*SETTINGS, *(USERS_SETTINGS if scope == "user" else ()))
    unit = Unit(
        name=name,
        scope=scope,
        environment=environment.name,
        rocmenv=tuple(own_command()),
        options=_options(login, identities(gpus or []), volumes or [], in_place=bool(argv or volumes)),
        command=_checked(record, words, identities(gpus or []), volumes or []),
        variables={each: _setting(each) for each in carried if os.environ.get(each)},
        account=login.name if scope == "machine" else None,
    )
    path = os.path.join(MACHINE_UNITS if scope == "machine" else f"{login.home}/{USER_UNITS}", unit_name(name))
    plan = planning.plan_service_add(unit, path, workload, environment, read_unit(path, scope), systemd, context)
    try:
        plan, applied = carry_out(plan, dry_run=dry_run, yes=yes, as_json=as_json)
    except RocmenvError as error:
        if error.code == "service-failed":
            _take_back(plan)
        raise
    service = Service(name=name, scope=scope, path=path, owner="", environment=environment.name, workload=workload)
    is_there = applied or not plan.steps
    if as_json:
        print_json(plan_fields(plan, applied=applied) | {"service": _described(service) if is_there else None})
    conclude(plan, applied=applied, as_json=False)
    if is_there:
        say(f"to read its log: {service.log_command}", "hint")


@app.command("list")
def list_(as_json: Json = False) -> None:
    """List your own services and the machine's, with their state."""
    machine = read_context().machine
    require_journals(machine)
    found = [_described(each) for each in services(machine)]
    if as_json:
        print_json({"services": found})
    elif found:
        print_table(("NAME", "FOR", "ENVIRONMENT", "STATE", "AT BOOT", "COMMAND", "LOG"), map(_row, found))
    else:
        say("There is no service. To add one: rocmenv service add NAME -- COMMAND")


@app.command()
def remove(
    name: Name, system: System = False, dry_run: DryRun = False, yes: Yes = False, as_json: Json = False
) -> None:
    """Stop a service and remove its unit. With your last one goes the lingering that rocmenv turned on."""
    machine = read_context().machine
    service = planning.find_service(name, "machine" if system else None, machine)
    plan = planning.plan_service_remove(service, read_unit(service.path, service.scope), machine)
    confirm_and_apply(plan, dry_run=dry_run, yes=yes, as_json=as_json)


@app.command(hidden=True)
def run(
    argv: list[str],
    name: Annotated[str, typer.Option("--env")],
    directory: str = "",
    gpus: Gpus = None,
    volumes: Volumes = None,
) -> None:
    """A unit's ExecStart. Units outlive upgrades of rocmenv, so its options must stay."""
    # By its whole name, since a prefix would select another environment once this one is gone.
    if all(record["name"] != name for record in all_records()):
        gone = RocmenvError("unknown-environment", f"{name} is not installed", "rocmenv service list")
        gone.exit_status = ENVIRONMENT_GONE
        raise gone
    try:
        record = named(name)
        inside.await_cards(record)
        _enter(directory)
        command, environ = inside.service_command(record, argv, callers_variables(), gpus or [], volumes or [])
    except RocmenvError as error:
        error.exit_status = OWN_FAILURE
        raise
    become(command, environ)


@app.command(hidden=True)
def clean() -> None:
    """A unit's ExecStopPost."""
    inside.remove_container(os.environ)


def _login(user: str | None, scope: Scope, machine: Machine) -> Login:
    """Whom the service runs as: the user that is named, or else the caller, but root only if named."""
    account = machine.probed.account
    if user is None and account is None and scope == "machine":
        hint = "name its user with --user USER, or say --user root"
        raise InputError("usage", "a machine's service does not run as root unasked", hint)
    wanted = user if user is not None else str(account.uid if account else os.geteuid())
    login = find_login(wanted)
    if login is None:
        hint = "name one that `getent passwd` knows, or make one: sudo useradd --system --create-home USER"
        raise InputError("unknown-user", f"there is no user {wanted[:80]!r}", hint)
    for path in (sys.prefix, sys.executable, os.path.dirname(rocmenv.__file__)):
        # Its owner could then do as they like in the service's name, with no password.
        is_foreign = os.stat(path).st_uid not in (0, login.uid)
        if scope == "machine" and (is_foreign or not may_reach(login, path)):
            message = f"{login.name} cannot run this rocmenv: {path} is {'another user' if is_foreign else 'closed'}"
            hint = "install rocmenv as root in a directory that all can read, and use that one"
            raise RefusedError("rocmenv-unreachable", message + ("'s" if is_foreign else " to them"), hint)
    return login


def _options(login: Login, gpus: list[str], volumes: list[str], *, in_place: bool) -> tuple[str, ...]:
    """The options of `service run`. A command keeps the working directory, to which its paths may be relative."""
    options = [f"--gpu={each}" for each in gpus] + [f"--volume={each}" for each in volumes]
    if not in_place:
        return tuple(options)
    here = require_working_directory()
    return (f"--directory={here}", *options) if may_reach(login, here) else tuple(options)


def _checked(record: Record, words: tuple[str, ...], gpus: list[str], volumes: list[str]) -> tuple[str, ...]:
    """The command, once `run` would take it. A program that only the caller's own PATH has gets its whole path."""
    try:
        _, environ = command_for(record, words, os.environ, gpus, volumes, warn=lambda _: None)
    except RocmenvError as error:
        # Lingering brings that directory.
        if error.code != "no-runtime-directory":
            raise
    if record["kind"] == "container":
        return words
    found = shutil.which(words[0], path=environ.get("PATH"))
    if found is None:
        raise InputError("command-not-found", f"{words[0]}: command not found in {record['name']}", "rocmenv list")
    in_service = shutil.which(words[0], path=f"{variables_of(record).get('PATH', '')}:{SYSTEM_PATH}".lstrip(":"))
    return words if in_service and os.path.samefile(found, in_service) else (os.path.abspath(found), *words[1:])


def _setting(name: str) -> str:
    return os.path.abspath(os.environ[name]) if name in SETTINGS else os.environ[name]


def _enter(directory: str) -> None:
    home = os.path.expanduser("~")
    try:
        os.chdir(directory or (home if os.access(home, os.X_OK) else "/"))
    except OSError as error:
        raise RocmenvError("no-working-directory", f"cannot enter {error.filename}: {error.strerror}") from None


def _take_back(failed: Plan) -> None:
    context = read_context()
    last = last_undoable(context.machine)
    if last and (last.title, last.state) == (failed.title, "started"):
        carry_out(plan_rollback(context), dry_run=False, yes=True, as_json=True)
        say("All that this command changed was taken back.")


def _described(service: Service) -> dict[str, object]:
    found = read_unit(service.path, service.scope)
    return {
        "name": service.name,
        "scope": service.scope,
        "environment": service.environment,
        "workload": service.workload,
        "unit": service.path,
        "command": [os.fsencode(word).decode(errors="replace") for word in command_in(found.text or "")],
        "state": found.state,
        "enabled": found.is_enabled,
        "log": service.log_command,
    }


def _row(service: dict[str, object]) -> list[str]:
    whose = "you" if service["scope"] == "user" else "machine"
    command = planning.printable(shlex.join(msgspec.convert(service["command"], list[str])))
    fields = (service["name"], whose, service["environment"] or "?", service["state"])
    return [*map(str, fields), "yes" if service["enabled"] else "no", command, str(service["log"])]
