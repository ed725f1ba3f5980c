"""Decides what a bundle's host layer holds for some closed machines, and where this machine can fetch it."""

from collections.abc import Mapping
from urllib.parse import urlsplit

import msgspec

from rocmenv.errors import InputError, RefusedError
from rocmenv.formats.host_layer import Selection
from rocmenv.formats.record import Environment
from rocmenv.machine.model import Machine
from rocmenv.machine.sources import ARCHIVE_COMPONENTS
from rocmenv.planning.apt.archive import base_archive, security_archive
from rocmenv.planning.apt.packages import mirrored
from rocmenv.planning.commands.preflight import require_known_system
from rocmenv.planning.host.offline import downloads, plan_offline_host
from rocmenv.planning.kinds.bundles import engine_steps
from rocmenv.planning.kinds.registry import kind_of
from rocmenv.planning.plan import Contribution, Note
from rocmenv.planning.request import Context, Request
from rocmenv.planning.rules.restrictions import why_hands_off, why_no_offers


class HostOrder(msgspec.Struct, frozen=True, kw_only=True):
    """What to fetch."""

    selection: Selection
    # The address of each of its suites. The archive need not have those that are only for updates.
    addresses: dict[str, str]
    required_suites: tuple[str, ...]
    keyring: str
    keyring_package: str
    # The machines whose installed packages decide what else must come.
    machines: tuple[Machine, ...]
    notes: tuple[Note, ...]


def order_host_layer(reports: Mapping[str, Machine], environment: Environment | None, context: Context) -> HostOrder:
    """What an import would install on each reported machine. `context` is the connected machine's."""
    closed = {name: _with_sudo(Context(machine, context.catalog, Request())) for name, machine in reports.items()}
    packages: list[str] = []
    notes: list[Note] = []
    for name, each in closed.items():
        _require_changeable(name, each)
        _require_fit(name, environment, each, context)
        parts = plan_offline_host(each).parts
        parts += engine_steps(environment, each) if environment else Contribution()
        packages += (package for step in parts.steps for package in downloads(step))
        notes += (
            Note(note.id, note.severity, f"{name}: {note.message}") for note in parts.notes if note.severity != "info"
        )
    systems = {each.system.name: each for each in closed.values()}
    if len(systems) > 1:
        message = f"the reports are of {' and '.join(systems)}, and a host layer is for one system"
        raise InputError("usage", message, "export a bundle for each system")
    [first] = systems.values()
    system = first.system
    required = tuple(dict.fromkeys([system.name, *(each.partition("/")[2] for each in packages if "/" in each)]))
    addresses = _addresses(required, first, context) if packages else {}
    if packages and system.security_suite and system.security_suite not in addresses:
        message = f"this machine has no source for {system.security_suite}, so the packages lack its updates"
        notes.append(Note("security-source-missing", "warning", message))
    own = {name for machine in reports.values() for source in machine.apt.sources for name in source.components}
    components = {*system.components, *(offer.component for offer in system.firmware), *own & ARCHIVE_COMPONENTS}
    return HostOrder(
        selection=Selection(
            system=system.name,
            suites=tuple(addresses),
            components=tuple(sorted(components)),
            packages=tuple(dict.fromkeys(packages)),
        ),
        addresses=addresses,
        required_suites=required,
        keyring=system.keyring,
        keyring_package=system.keyring_package,
        machines=tuple(reports.values()),
        notes=tuple(notes),
    )


def _with_sudo(context: Context) -> Context:
    """The context of a user who may change the host, whoever made the report."""
    probed = context.machine.probed
    probed = msgspec.structs.replace(probed, privilege="sudo") if probed.privilege == "none" else probed
    return context.with_machine(probed=probed)


def _require_changeable(name: str, closed: Context) -> None:
    require_known_system(closed)
    if reason := why_hands_off(closed) or why_no_offers(closed):
        raise RefusedError("host-layer-unfit", f"{name} can get no host layer: {reason}", "leave out --host")


def _require_fit(name: str, environment: Environment | None, closed: Context, context: Context) -> None:
    if environment and not kind_of(environment).needs_engine and closed.system.name != context.system.name:
        message = f"{environment.name} holds files for {context.system.name}, and {name} is of {closed.system.name}"
        raise RefusedError("wrong-system", message, "export a container, or the host layer alone: leave out ENV")


def _addresses(required: tuple[str, ...], closed: Context, context: Context) -> dict[str, str]:
    """Each suite's address: this machine's mirror, or the profile's, or the public one that the report names."""
    system = closed.system
    is_related = context.machine.system.distribution == system.distribution
    own, theirs = base_archive(context) if is_related else None, base_archive(closed)
    # A report keeps no other host's name.
    is_public = theirs and (urlsplit(theirs.uri).hostname or "").endswith(f".{system.distribution}.org")
    public = system.archive_url or (theirs.uri if theirs and is_public else None)
    address = own.uri if own else public and mirrored(public, context.request.mirror)
    if not address:
        message = f"this machine's apt has no source for {system.distribution.capitalize()}'s archive"
        hint = f"export on a machine that has one, or give {system.name} an `archive_url` in ROCMENV_PROFILES"
        raise RefusedError("no-archive", message, hint)
    addresses = dict.fromkeys((*required, f"{system.name}-updates"), address)
    security = security_archive(context) if is_related else None
    if system.security_suite and (security or system.archive_url):
        addresses[system.security_suite] = security.uri if security else address
    return addresses
