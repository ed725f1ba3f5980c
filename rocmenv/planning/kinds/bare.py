"""Environments on the host that hold only workloads, which need no ROCm or bring their own."""

import msgspec

from rocmenv.catalog.releases import Release, Repository, Wheels
from rocmenv.environments.activate import OVERRIDE
from rocmenv.formats.record import Environment
from rocmenv.planning.kinds.base import HostKind, without_packages
from rocmenv.planning.plan import Contribution
from rocmenv.planning.request import Context
from rocmenv.planning.rules.restrictions import is_served


class BareKind(HostKind):
    """The kind of a record on the host that has `bare` set.

    The record also names another kind, `recorded_as`, whose scope and rank among routes this one takes.
    """

    def __init__(self, recorded_as: HostKind) -> None:
        self._recorded_as = recorded_as
        self.name = recorded_as.name
        self.uses_host_apt = recorded_as.uses_host_apt
        self.suits_wheels = recorded_as.suits_wheels

    def offered(self, release: Release) -> bool:
        """True for any release, since none of its packages is needed."""
        return True

    def obstacle(self, release: Release, context: Context) -> str | None:
        if context.request.extra_packages:
            return "--package names apt packages, which it cannot hold"
        lacks_root = self.uses_host_apt and context.machine.probed.privilege == "none"
        return "it needs root, and you have no sudo" if lacks_root else None

    def describe(self, draft: Environment, release: Release, context: Context) -> Environment:
        scope = "machine" if self.uses_host_apt else draft.scope
        variables = {name: value for name, value in draft.variables.items() if name == OVERRIDE}
        return msgspec.structs.replace(draft, scope=scope, prefix="", variables=variables, disk_mb=None)

    def install(self, environment: Environment, context: Context) -> Contribution:
        return Contribution()

    def remove(self, environment: Environment, context: Context) -> Contribution:
        return Contribution()

    def vendor_source(self, release: Release, host_system: str | None) -> Repository | Wheels | None:
        return self._recorded_as.vendor_source(release, host_system)

    def recorded_release(self, environment: Environment, context: Context) -> Release | None:
        if not environment.rocm:
            return msgspec.structs.replace(host_release(context), name=environment.release)
        release = context.catalog.releases.get(environment.release)
        return release and without_packages(release)


def host_release(context: Context) -> Release:
    """A stand-in release for the host's system alone, with no ROCm."""
    name = context.system.name if is_served(context) else ""
    return Release(
        name=name,
        channel="distro",
        rocm="",
        line="",
        checked="installed",
        targets=(),
        systems={},
        packages={},
        prefix="/usr",
        sources=(),
    )
