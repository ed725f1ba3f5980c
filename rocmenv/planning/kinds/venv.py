"""Environments made of AMD's wheels, in a Python virtual environment of their own. They need no root."""

import msgspec

from rocmenv.catalog.releases import Release, Wheels
from rocmenv.formats.record import Environment
from rocmenv.planning.apt.ownership import disown_step, machine_journal
from rocmenv.planning.apt.packages import mirrored, wheels_requirement
from rocmenv.planning.kinds.base import HostKind, require_release, store_of
from rocmenv.planning.plan import Contribution, Note
from rocmenv.planning.request import SUDO, Context
from rocmenv.planning.rules.coexistence import host_packages
from rocmenv.planning.rules.restrictions import why_no_apt
from rocmenv.planning.steps import InstallPackages, InstallWheels, PackageSet, RemoveWheels, owner_of
from rocmenv.planning.workloads.payload import installer_files, interpreter_plan, locked_requirements
from rocmenv.planning.workloads.placement import Layout

# A link to ROCm's tree, whose own place depends on the Python version and on the wheels.
TREE_LINK = "rocm"
# What a user's wheels take from apt is the machine's, and stays with the host layer.
HOST_OWNER = "host:wheels"


class VenvKind(HostKind):
    name = "venv"
    suits_wheels = True

    def offered(self, release: Release) -> bool:
        return release.wheels is not None

    def obstacle(self, release: Release, context: Context) -> str | None:
        return "--package names apt packages, which it cannot hold" if context.request.extra_packages else None

    def describe(self, draft: Environment, release: Release, context: Context) -> Environment:
        venv = _path_of(draft, store_of(draft, context))
        return msgspec.structs.replace(
            draft,
            prefix=f"{venv}/{TREE_LINK}",
            packages=(wheels_requirement(_wheels(release), release.rocm, draft.usecase, draft.build_targets),),
            variables={**draft.variables, "VIRTUAL_ENV": venv, "PATH": f"{venv}/bin"},
        )

    def install(self, environment: Environment, context: Context) -> Contribution:
        release = require_release(environment, context)
        if (
            environment in context.machine.environments
            and environment.prefix not in context.machine.probed.missing_prefixes
        ):
            return Contribution()
        # The wheels come first: they are the likelier to fail, and then leave nothing behind.
        wheels = Contribution(steps=(wheels_step(environment, release, context),))
        return wheels + _from_the_host(environment, release, context)

    def remove(self, environment: Environment, context: Context) -> Contribution:
        # Not by prefix, which differs once the store has moved with its user's home.
        venvs = (each for each in context.machine.environments if each.kind == environment.kind and not each.bare)
        if any((each.scope, _directory(each)) == (environment.scope, _directory(environment)) for each in venvs):
            return Contribution()
        step = RemoveWheels(
            summary=f"Delete the virtual environment of {environment.name}, and any package that you added to it",
            reason="nothing else uses it",
            scope=environment.scope,
            deletes=(_path_of(environment, store_of(environment, context)),),
            directory=_directory(environment),
        )
        parts = Contribution(steps=(step,))
        if environment.scope == "machine":
            parts += disown_step(_owner(environment), f"only {environment.name} needed them", context.machine)
        return parts

    def layout(self, environment: Environment, store: str) -> Layout:
        """The usual layout, except that workloads share ROCm's virtual environment."""
        return super().layout(environment, store)._replace(venv=environment.prefix.rpartition("/")[0])

    def vendor_source(self, release: Release, host_system: str | None) -> Wheels | None:
        return release.wheels

    def directories(self, environment: Environment, store: str) -> list[str]:
        return [_path_of(environment, store), *super().directories(environment, store)]

    def apt_packages(self, environment: Environment, context: Context) -> tuple[str, ...]:
        release = context.catalog.releases.get(environment.release)
        return _packages_from_host(release, context) if release else ()


def wheels_step(environment: Environment, release: Release, context: Context) -> InstallWheels:
    wheels = _wheels(release)
    return InstallWheels(
        summary=f"Install {', '.join(environment.packages)} in a virtual environment",
        reason=f"AMD's wheels of ROCm {release.rocm}, for {environment.name}",
        scope=environment.scope,
        lands_in="store",
        directory=_directory(environment),
        index=mirrored(wheels.index, context.request.mirror),
        requirements=environment.packages,
        locked=tuple(locked_requirements(environment)),
        expected=tuple(wheels.device_project.replace("{target}", target) for target in environment.build_targets),
        root_command=wheels.root_command,
        link=TREE_LINK,
        interpreter=interpreter_plan(environment, context.request.mirror),
        installer=installer_files() if environment.interpreter else {},
    )


def _path_of(environment: Environment, store: str) -> str:
    return f"{store}/venvs/{_directory(environment)}"


def _packages_from_host(release: Release, context: Context) -> tuple[str, ...]:
    return _wheels(release).host_packages + host_packages(release, context)


def _from_the_host(environment: Environment, release: Release, context: Context) -> Contribution:
    """Plans the apt packages that no wheel holds, such as the C++ headers, or warns that they are missing.

    A user who gave `--kind venv` is not asked for root.
    """
    needed = _packages_from_host(release, context)
    missing = tuple(name for name in needed if not context.machine.apt.installed(name))
    is_own = environment.scope == "user"
    may_get_root = context.machine.probed.privilege != "none" and SUDO not in context.request.unavailable
    may_ask = may_get_root and not (is_own and context.request.kind == VenvKind.name)
    no_apt = why_no_apt(context)
    if may_ask and context.request.host and not no_apt:
        step = InstallPackages(
            summary=f"Install {', '.join(needed)}",
            reason="the wheels' compiler and libraries take these from the host",
            owner=HOST_OWNER if is_own else _owner(environment),
            package_set=PackageSet(packages=needed),
        )
        # Those that another environment brought must be shared, or they would go with it.
        shared = not is_own and any(name in machine_journal(context.machine).packages for name in needed)
        return Contribution(steps=(step,) if missing or shared else ())
    missing = tuple(name for name in missing if all(name not in each.packages for each in environment.builds.values()))
    message = f"the wheels need more of the host; as an administrator: apt-get install {' '.join(missing)}"
    if no_apt:
        message = f"the wheels need {', '.join(missing)} of the host, but {no_apt}. A container would bring its own"
    return Contribution(notes=(Note("cxx-headers-missing", "warning", message),) if missing else ())


def _directory(environment: Environment) -> str:
    """The virtual environment's name under venvs/.

    It holds the release, so a successor of the same name is built beside it and the old one works until then.
    """
    return f"{environment.name}-{environment.release}"


def _owner(environment: Environment) -> str:
    """The owner of its apt packages, which differs from that of a system environment of the same name."""
    return f"{owner_of(environment)}/venv"


def _wheels(release: Release) -> Wheels:
    assert release.wheels
    return release.wheels
