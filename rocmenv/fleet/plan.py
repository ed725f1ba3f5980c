"""Plans one host of a fleet: an install for each wish, then its users' access and the command."""

from pathlib import Path

import msgspec

from rocmenv.catalog.base import Size
from rocmenv.catalog.model import Catalog
from rocmenv.catalog.names import find_target
from rocmenv.environments.bundle import read_manifest
from rocmenv.errors import InputError, RefusedError
from rocmenv.fleet.command import Command, plan_command
from rocmenv.fleet.parcels import DeleteFile, ReadyFile, SendFile, arrival
from rocmenv.fleet.wishes import Wish, Wishes
from rocmenv.machine.model import Machine
from rocmenv.planning.access import People, plan_access_group, plan_users
from rocmenv.planning.bundles import plan_import
from rocmenv.planning.checks import assemble
from rocmenv.planning.install import plan_install
from rocmenv.planning.kinds.container import BuildImage
from rocmenv.planning.locked import locked_request
from rocmenv.planning.plan import MB, Contribution, Note, Plan
from rocmenv.planning.request import Context, Request
from rocmenv.versions import parse_version

NOTHING_TO_SERVE = "nothing to serve"
COMMAND_ALONE = "change the rocmenv command alone"


class Host(msgspec.Struct, frozen=True):
    """All that was read of a host."""

    machine: Machine
    people: People
    command: Command
    # The version of the Python that Ansible runs there, such as 3.13.
    python: str


def plan_fleet_host(host: Host, wishes: Wishes, catalog: Catalog) -> Plan:
    """A host without a card for ROCm is no failure: its plan is titled NOTHING_TO_SERVE."""
    machine = host.machine
    requests = requests_for(wishes, catalog)
    if machine.manifest.privilege != "root":
        raise RefusedError("needs-root", "Ansible did not become root on this host", "check its become settings")
    plans, left_out = _plan_installs(requests, machine, catalog)
    command_wanted = bool(plans or host.command.stamp) if wishes.command is None else wishes.command
    # The command comes first, since it brings the uv that installs wheels.
    parts = left_out + plan_command(command_wanted, host.command, host.python, machine)
    for plan in plans:
        parts += Contribution(steps=plan.steps, notes=plan.notes, reboot=plan.host.reboot)
    if plans:
        context = Context(machine, catalog, requests[0])
        parts += plan_users(wishes.users, host.people) + plan_access_group(wishes.access_group, host.people, context)
    environments = tuple({each.name: each for plan in plans for each in plan.environments}.values())
    new = [each for each in environments if each not in machine.environments]
    if not command_wanted and any(each.kind == "venv" or each.workloads for each in new):
        message = "wheels and workloads are installed by the rocmenv command on their host"
        raise RefusedError("needs-command", message, "leave rocmenv_command unset")
    titles = dict.fromkeys(plan.title for plan in plans)
    return assemble(
        "install",
        " and ".join(titles) or (COMMAND_ALONE if parts.steps else NOTHING_TO_SERVE),
        parts,
        machine,
        driver=next((plan.host.driver for plan in plans if plan.host.driver != "none"), "none"),
        environments=environments,
    )


def requests_for(wishes: Wishes, catalog: Catalog) -> list[Request]:
    common = Request(
        driver=wishes.driver,
        host=not wishes.no_host,
        keep_kernel=wishes.keep_kernel,
        bootable=wishes.bootable,
        apu_memory_gib=wishes.apu_memory,
        workarounds=wishes.workarounds,
        engine=wishes.engine,
        mirror=wishes.mirror,
    )
    entries = (Wish(locked=wishes.lock),) if wishes.environments is None else wishes.environments
    return [_request(wish, common, catalog) for wish in entries] or [
        msgspec.structs.replace(common, environments=False)
    ]


def _plan_installs(requests: list[Request], machine: Machine, catalog: Catalog) -> tuple[list[Plan], Contribution]:
    """Each install sees the environments of those before it, as it would on the command line."""
    plans, left_out = [], Contribution()
    for request in requests:
        try:
            plan = _plan_wish(Context(machine, catalog, request))
        except RefusedError as error:
            if request.targets or request.bundle or (error.code not in ("no-gpu", "no-rocm") and machine.gpus):
                raise
            left_out += Contribution(notes=(Note(error.code, "warning" if machine.gpus else "info", error.message),))
            continue
        plans.append(plan)
        known = {each.name: each for each in machine.environments + plan.environments}
        machine = msgspec.structs.replace(machine, environments=tuple(known.values()))
    return plans, left_out


def _plan_wish(context: Context) -> Plan:
    if context.request.bundle:
        return _plan_bundle(context.request.bundle, context)
    plan = plan_install(context)
    steps = (
        msgspec.structs.replace(each, shared=True) if isinstance(each, BuildImage) else each for each in plan.steps
    )
    return msgspec.structs.replace(plan, steps=tuple(steps))


def _plan_bundle(path: str, context: Context) -> Plan:
    """Each host checks the payload against the manifest as it unpacks it."""
    manifest = read_manifest(path)
    parcel = ReadyFile(name=f"bundle-{manifest.payload_sha256[:12]}", path=path)
    destination = arrival(parcel, context.machine)
    plan = plan_import(manifest, destination, context)
    if not any(getattr(step, "bundle", None) for step in plan.steps):
        return plan
    reason = f"it holds {plan.environments[0].name}"
    size = Size(0, Path(path).stat().st_size // MB)
    send = SendFile(
        summary=f"Send {path}", reason=reason, size=size, lands_in="store", parcel=parcel, destination=destination
    )
    delete = DeleteFile(summary=f"Delete {destination}", reason="it has been imported", path=destination)
    return msgspec.structs.replace(plan, steps=(send, *plan.steps, delete))


def _request(wish: Wish, common: Request, catalog: Catalog) -> Request:
    if wish.bundle and wish != Wish(bundle=wish.bundle, name=wish.name):
        message = "a bundle settles what is installed, so only `name` can stand beside it"
        raise InputError("bad-variable", message, "take the other keys out of that entry of rocmenv_environments")
    if wish.bundle:
        read_manifest(wish.bundle)
    if wish.container and wish.kind not in (None, "container"):
        message = f"`container: true` and `kind: {wish.kind}` contradict each other"
        raise InputError("bad-variable", message, "leave one of them out of rocmenv_environments")
    request = msgspec.structs.replace(
        common,
        targets=tuple(find_target(text, catalog).name for text in wish.gpu),
        release=_release(wish.rocm, catalog),
        channel=wish.channel,
        kind="container" if wish.container or (wish.package and not wish.kind) else wish.kind,
        usecase=wish.usecase,
        name=wish.name,
        extra_packages=wish.package,
        workloads=wish.workloads,
        bundle=wish.bundle,
    )
    return locked_request(Path(wish.locked), request, catalog) if wish.locked else request


def _release(value: str | int | float | None, catalog: Catalog) -> str | None:
    """YAML reads 7.10 as the number 7.1."""
    longer = parse_version(f"{value}0") if isinstance(value, float) and not value.is_integer() else ()
    versions = (parse_version(release.rocm) for release in catalog.releases.values())
    if longer and any(version[0] == longer[0] and version >= longer for version in versions):
        message = f"the number {value} in rocmenv_environments may mean ROCm {value} or {value}0"
        raise InputError("bad-variable", message, f'put it in quotes: rocm: "{value}"')
    return None if value is None else str(value)
