"""What a distribution upgrade or a moved home has done to a recorded environment. The doctor shares these rules."""

import msgspec

from rocmenv.catalog.releases import Release
from rocmenv.environments.venvs import original_store
from rocmenv.formats.record import Environment
from rocmenv.machine.model import Machine
from rocmenv.planning.request import Context


def is_for_hosts(release: Release, system: str) -> bool:
    """Whether the release has packages that a host with this system can install.

    Those in another suite of the distribution's archive would upgrade the whole host, so they belong in a container.
    """
    repository = release.systems.get(system)
    return repository is not None and bool(repository.url or not repository.suite)


def why_unpackaged(environment: Environment, context: Context) -> str | None:
    """Why the environment's release has no packages for this system, in words that follow its name.

    None if it has some, or if the environment's ROCm does not come from the host's apt.
    """
    system = context.machine.system
    release = context.catalog.releases.get(environment.release)
    if environment.kind != "system" or environment.bare or environment.external or release is None:
        return None
    if is_for_hosts(release, system.base or ""):
        return None
    if release.channel == "distro":
        return f"was installed from {release.name}, whose ROCm {release.rocm} has no packages for {system.name}"
    return f"holds AMD's ROCm {release.rocm}, which has no packages for {system.name}"


def lost_packages(environment: Environment, context: Context) -> list[str]:
    """The packages of the environment's own release that are gone.

    A vendor's are told by the version in their names.
    """
    series = ".".join(environment.rocm.split(".")[:2])
    own = (name for name in environment.packages if environment.channel == "distro" or series in name)
    return [name for name in own if not context.machine.apt.installed(name)]


def venv_fault(environment: Environment, machine: Machine) -> str | None:
    """What the probe found wrong with the environment's virtual environment, in words that follow its name."""
    return machine.probed.venv_faults.get(f"{environment.scope}/{environment.name}")


def relocated(environment: Environment, machine: Machine) -> Environment:
    """The record with its paths changed to where its store is today, as after a moved home."""
    old, new = original_store(msgspec.to_builtins(environment)), machine.probed.stores.get(environment.scope)
    if old is None or new is None:
        return environment
    variables = {name: value.replace(f"{old}/", f"{new}/") for name, value in environment.variables.items()}
    prefix = environment.prefix.replace(f"{old}/", f"{new}/")
    return msgspec.structs.replace(environment, prefix=prefix, variables=variables)
