"""The steps for what `--package` adds to an environment on the host.

Each package has an owner of its own, so that it can be taken out again with all that only it needed.
"""

import re

from rocmenv.errors import InputError
from rocmenv.formats.record import Environment
from rocmenv.planning.apt.ownership import (
    Reversal,
    added_only_for,
    disown_step,
    holds_anything,
    removal_step,
)
from rocmenv.planning.plan import Contribution
from rocmenv.planning.request import Context
from rocmenv.planning.steps import InstallPackages, PackageSet, owner_of

# Debian's own rule, which also keeps out apt's options, patterns and its "name-" for a removal.
PACKAGE_NAME = re.compile(r"[a-z0-9][a-z0-9.+-]*[a-z0-9+]")


def require_package_names(names: tuple[str, ...]) -> None:
    for name in names:
        if not PACKAGE_NAME.fullmatch(name):
            raise InputError("bad-package", f"{name!r} is not a package name", "give one name for each --package")


def install_extras(environment: Environment, recorded: Environment | None, context: Context) -> Contribution:
    """Plans the extra packages that are missing, or that the `recorded` environment does not hold yet."""
    held = recorded.extra_packages if recorded else ()
    steps = (
        InstallPackages(
            summary=f"Install {name}",
            reason=f"for {environment.name}",
            owner=_owner(name, environment),
            package_set=PackageSet(packages=(name,)),
        )
        for name in environment.extra_packages
        if name not in held or not context.machine.apt.installed(name)
    )
    return Contribution(steps=tuple(steps))


def remove_extras(environment: Environment, successor: Environment | None, context: Context) -> Contribution:
    """Plans the removal of the extra packages that the successor, if there is one of the same release, does without."""
    machine, parts = context.machine, Contribution()
    reason = f"no longer wanted in {environment.name}"
    for name in environment.extra_packages:
        if successor and name in successor.extra_packages + successor.packages:
            continue
        if holds_anything(_owner(name, environment), machine):
            parts += disown_step(_owner(name, environment), reason, machine)
        elif successor and name in added_only_for(owner_of(environment), machine):
            # An earlier rocmenv filed it under the environment, so its dependencies go only with that.
            parts += removal_step(owner_of(environment), Reversal(remove=(name,)), reason, machine, release=False)
    return parts


def _owner(name: str, environment: Environment) -> str:
    return f"{owner_of(environment)}/package={name}"
