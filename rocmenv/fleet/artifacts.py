"""Files that the controller makes once and sends to each host that needs them."""

import fcntl
import os
from pathlib import Path

from rocmenv.environments.store import MACHINE_STORE, cache_directory
from rocmenv.machine.model import Machine
from rocmenv.planning.steps import Artifact


class ReadyFile(Artifact, frozen=True, kw_only=True):
    path: str


def arrival(artifact: Artifact, machine: Machine) -> str:
    """Where an artifact waits on its host."""
    return f"{machine.probed.stores.get('machine', MACHINE_STORE)}/incoming-{artifact.name.partition('@')[0]}"


def built(artifact: Artifact) -> Path:
    """Ansible serves each host from a process of its own, so the others wait here for the first."""
    if isinstance(artifact, ReadyFile):
        return Path(artifact.path)
    directory = Path(cache_directory(), "parcels")
    directory.mkdir(parents=True, exist_ok=True)
    kind, path = artifact.name.partition("@")[0], directory / artifact.name
    with open(directory / f"{kind}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            draft = directory / f"{kind}.draft"
            artifact.build(draft)
            for stale in directory.glob(f"{kind}@*"):
                stale.unlink()
            os.replace(draft, path)
    return path
