"""rocmenv's own apt sources and pins that a distribution upgrade has left on the earlier suite."""

import re
from collections.abc import Iterator
from posixpath import basename

import msgspec

from rocmenv.catalog.releases import Driver, Key, Release
from rocmenv.machine.model import AptSource
from rocmenv.planning.apt.archive import archive_files
from rocmenv.planning.apt.ownership import machine_journal, with_edited_notes
from rocmenv.planning.apt.vendor import location, signed_source
from rocmenv.planning.plan import Contribution
from rocmenv.planning.request import Context
from rocmenv.planning.steps import ConfigFiles, InstallPackages, PackageSet

_SUITE_PIN = re.compile(r"^Pin: release .*\bn=([\w.-]+)", re.MULTILINE)


class StaleFile(msgspec.Struct, frozen=True):
    path: str
    # The system that it was written for.
    system: str
    source: AptSource | None = None
    # The vendor's releases at that address.
    offers: tuple[Release | Driver, ...] = ()


def stale_files(context: Context) -> list[StaleFile]:
    """Our sources and pins that are for another release of the distribution.

    They are judged by their present text, since the owner may have changed the suite in them by hand.
    """
    machine = context.machine
    if machine.system.base not in context.catalog.systems:
        return []
    ours = [source for source in machine.apt.sources if source.path in machine.own_files]
    stale = {source.path: found for source in ours if (found := _judge_source(source, context))}
    for path, text in machine.own_files.items():
        if not path.startswith("/etc/apt/preferences.d/"):
            continue
        # A pin for a component of the stock suites has the suite only in its name.
        for suite in _SUITE_PIN.findall(text) or [basename(path).removeprefix("rocmenv-")]:
            if system := _other_system(suite, context):
                stale[path] = StaleFile(path, system)
    return [stale[path] for path in sorted(stale)]


def plan_sources(context: Context, *, host: bool = True) -> Contribution:
    """Plans the removal of stale files, and this system's in their place where the packages need a source.

    Without `host`, only environments' files are renewed.
    """
    holders = machine_journal(context.machine).files
    stale = stale_files(context)
    parts = Contribution()
    for owner in dict.fromkeys(owner for each in stale for owner in holders[each.path]):
        if host or not owner.startswith("host:"):
            parts += _renew(owner, [each for each in stale if owner in holders[each.path]], context)
    return with_edited_notes(parts, context.machine)


def _judge_source(source: AptSource, context: Context) -> StaleFile | None:
    offers: list[Release | Driver] = [*context.catalog.releases.values(), *context.catalog.drivers.values()]
    served = [(offer, system) for offer in offers for system in _systems_served(source, offer)]
    if any(system == context.machine.system.base for _, system in served):
        return None
    if served:
        own = [system for _, system in served if _other_system(system, context)] or [served[0][1]]
        return StaleFile(source.path, own[0], source, tuple(offer for offer, _ in served))
    # A vendor's source that the profiles no longer describe may rightly name another distribution's suite.
    system = _other_system(source.suite, context)
    is_archive = system and basename(source.path).startswith(f"rocmenv-{system}-")
    return StaleFile(source.path, system, source) if system and is_archive else None


def _systems_served(source: AptSource, offer: Release | Driver) -> Iterator[str]:
    for system, repository in offer.systems.items():
        if (
            repository.url
            and repository.suite == source.suite
            and location(source.uri).endswith(location(repository.url))
        ):
            yield system


def _other_system(suite: str, context: Context) -> str | None:
    """The release of this distribution that a suite belongs to, unless that is the installed one."""
    system = context.catalog.systems.get(suite.partition("-")[0])
    is_other = system and system.distribution == context.system.distribution and system.name != context.system.name
    return system.name if system and is_other else None


def _renew(owner: str, stale: list[StaleFile], context: Context) -> Contribution:
    journal, system = machine_journal(context.machine), context.system.name
    packages = tuple(name for name, held in journal.packages.items() if owner in held.owners)
    going, coming, keys = [each.path for each in stale], dict[str, str](), dict[str, Key]()
    for each in stale:
        offer = next((offer for offer in each.offers if system in offer.systems), None)
        if offer and offer.key:
            renewed = signed_source(offer.systems[system], offer.key, _behind_same_mirror(each, context))
            coming |= renewed.files
            keys |= {path: key for path, key in renewed.keys.items() if path not in context.machine.own_files}
        elif each.offers:
            # Its key and pins serve nothing else.
            going += [
                path for path, owners in journal.files.items() if owner in owners and path.startswith("/etc/apt/")
            ]
        elif each.source and context.machine.apt.archive:
            # Firmware must go on getting updates where the machine's own sources lack its component.
            for component in (name for name in each.source.components if name != context.system.components[0]):
                coming |= archive_files(context, suite=None, component=component, wanted=packages)
    reason = f"written for {stale[0].system}, and this system is now {system}"
    removed = [path for path in dict.fromkeys(going) if path not in coming]
    parts = Contribution()
    if coming:
        summary = f"Write {', '.join(map(basename, coming))} for {system}"
        package_set = PackageSet(packages=(), files=coming, keys=keys)
        parts += Contribution(
            steps=(InstallPackages(summary=summary, reason=reason, owner=owner, package_set=package_set),)
        )
    if removed:
        summary = f"Remove {', '.join(map(basename, removed))}"
        parts += Contribution(
            steps=(ConfigFiles(summary=summary, reason=reason, owner=owner, files=dict.fromkeys(removed)),)
        )
    return parts


def _behind_same_mirror(stale: StaleFile, context: Context) -> Context:
    """The context with the mirror that the stale source was written with, unless ROCMENV_MIRROR names one."""
    assert stale.source
    uri = stale.source.uri.rstrip("/")
    addresses = (location(each.url) for offer in stale.offers for each in offer.systems.values() if each.url)
    mirror = next(uri.removesuffix(address) for address in addresses if uri.endswith(address))
    return context.with_request(mirror=context.request.mirror or (None if mirror.endswith("://") else mirror))
