"""Turns a lock into the request that installs it."""

from pathlib import Path

import msgspec

from rocmenv.catalog.model import Catalog
from rocmenv.environments.container_lock import read_lock
from rocmenv.errors import InputError, RefusedError
from rocmenv.planning.request import Request
from rocmenv.planning.workloads.wishes import read_wishes


def locked_request(path: Path, request: Request, catalog: Catalog) -> Request:
    """The lock settles what is installed. Only the name and the host layer are still the command line's."""
    lock = read_lock(str(path))
    unknown = [name for name in lock.targets if name not in catalog.targets]
    if unknown or lock.release not in catalog.releases:
        message = f"{path} names {', '.join(unknown) or lock.release}, which these profiles do not have"
        raise RefusedError("unknown-release", message, "update rocmenv, or set ROCMENV_PROFILES as it was for the lock")
    held = {text.partition(":")[0] for text in lock.workloads}
    agreement = {
        "--gpu": set(request.targets) <= set(lock.targets),
        "--rocm": request.release in (None, lock.release),
        "--channel": request.channel in (None, catalog.releases[lock.release].channel),
        "--kind": request.kind in (None, "container"),
        "--usecase": request.usecase in (None, lock.usecase),
        "--package": set(request.extra_packages) <= set(lock.extra_packages),
        "--with": all(wish.workload.name in held for wish in read_wishes(request.workloads, catalog)),
    }
    for option, agrees in agreement.items():
        if not agrees:
            message = (
                f"{option} contradicts {path}: the {lock.usecase} set of {lock.release} for {', '.join(lock.targets)}"
            )
            raise InputError("usage", message, f"leave out {option}, or install without --locked and lock again")
    wishes = {field: getattr(lock, field) for field in ("targets", "release", "usecase", "extra_packages", "workloads")}
    return msgspec.structs.replace(request, **wishes, kind="container", name=request.name or lock.name, lock=lock)
