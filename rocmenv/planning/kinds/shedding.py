"""Plans which of a system environment's packages go, and which stay, when it is changed into another."""

from rocmenv.formats.record import Environment
from rocmenv.machine.model import Machine
from rocmenv.planning.apt.ownership import added_only_for, list_packages, machine_journal
from rocmenv.planning.kinds.base import HostKind
from rocmenv.planning.kinds.registry import kind_of
from rocmenv.planning.kinds.venv import HOST_OWNER
from rocmenv.planning.plan import Contribution
from rocmenv.planning.request import Context
from rocmenv.planning.steps import InstallPackages, PackageSet, RemovePackages, owner_of


def keep_for_wheels(earlier: Environment, successor: Environment, context: Context) -> Contribution:
    """Hands to the host layer what a user's wheels need of the packages that go. They claim none that is installed."""
    kind, held = kind_of(successor), machine_journal(context.machine).packages
    needed = kind.apt_packages(successor, context) if isinstance(kind, HostKind) and successor.scope == "user" else ()
    going = tuple(name for name in needed if name in held and held[name].owners == (owner_of(earlier),))
    step = InstallPackages(
        summary=f"Keep {', '.join(going)}",
        reason="the wheels' compiler and libraries take these from the host",
        owner=HOST_OWNER,
        package_set=PackageSet(packages=going),
    )
    return Contribution(steps=(step,) if going else ())


def shed_packages(earlier: Environment, successor: Environment, machine: Machine) -> Contribution:
    """Plans the removal of what the same release's successor does without, as after a smaller use case.

    Only the host knows what depends on what, so the step names every dependency that may go.
    """
    owner = owner_of(successor)
    if owner != owner_of(earlier) or not all(kind_of(each).uses_host_apt for each in (earlier, successor)):
        return Contribution()
    held = {name: package for name, package in machine_journal(machine).packages.items() if owner in package.owners}
    retained = successor.packages + successor.extra_packages
    dropped = tuple(name for name in earlier.packages if name in held and name not in retained)
    if not dropped:
        return Contribution()
    own = added_only_for(owner, machine)
    names = tuple(sorted(name for name in own if name not in retained and (name in dropped or held[name].automatic)))
    step = RemovePackages(
        summary=f"Remove those that nothing needs any more of {list_packages(names)}"
        if names
        else f"Give up its share in {list_packages(dropped)}",
        reason=f"{successor.name} does without {', '.join(dropped)}",
        owner=owner,
        remove=names,
        release=False,
        retain=retained,
    )
    return Contribution(steps=(step,))
