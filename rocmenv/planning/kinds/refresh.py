"""Brings an environment's packages up to date within its release. An image is built again; a host's are upgraded."""

import msgspec

from rocmenv.formats.record import Environment
from rocmenv.planning.kinds.base import HostKind
from rocmenv.planning.kinds.registry import kind_of
from rocmenv.planning.kinds.workload_steps import restore_workloads
from rocmenv.planning.plan import Contribution
from rocmenv.planning.request import Context
from rocmenv.planning.rules.updates import is_refresh_due
from rocmenv.planning.steps import InstallPackages, PackageSet, SetWorkloads, owner_of
from rocmenv.planning.workloads.placement import has_wheels


def with_updates(
    parts: Contribution, environment: Environment, earlier: Environment | None, context: Context
) -> Contribution:
    """The steps, and those that update what an environment on the host has from apt and from Python indexes."""
    kind = kind_of(environment)
    if not (earlier and isinstance(kind, HostKind) and is_refresh_due(earlier, context.request)):
        return parts
    if has_wheels(environment):
        if not any(isinstance(step, SetWorkloads) for step in parts.steps):
            summary = f"Update the Python packages that {', '.join(environment.workloads)} brought"
            reason = "the ROCm builds, and what you added, stay as they are"
            parts += restore_workloads(environment, context, summary=summary, reason=reason)
        steps = (_upgrading(step) if isinstance(step, SetWorkloads) else step for step in parts.steps)
        parts = msgspec.structs.replace(parts, steps=tuple(steps))
    # What a user's own environment takes from apt is the machine's, and comes with its updates.
    roots = kind.apt_packages(environment, context) if kind.uses_host_apt else ()
    roots += tuple(name for build in environment.builds.values() for name in build.packages)
    if environment.scope != "machine" or not roots or not context.machine.probed.apt_runs:
        return parts
    release = context.catalog.releases.get(environment.release)
    step = InstallPackages(
        summary=f"Update {', '.join(dict.fromkeys(roots))}, and the packages of the host that they depend on",
        reason=f"{environment.name} keeps its release",
        owner=owner_of(environment),
        package_set=PackageSet(packages=()),
        refresh=tuple(dict.fromkeys(roots)),
        same_series=bool(release and release.standing == "moving"),
    )
    return parts + Contribution(steps=(step,))


def _upgrading(step: SetWorkloads) -> SetWorkloads:
    return msgspec.structs.replace(step, plan=step.plan | {"upgrade": True})
