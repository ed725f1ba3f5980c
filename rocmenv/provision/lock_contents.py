"""Reads what an environment of any kind holds, as a lock, and compares that with a lock."""

import contextlib
import json
import sys
from pathlib import Path

import msgspec

from rocmenv.errors import RefusedError, RocmenvError
from rocmenv.formats.lock import Lock, Pin, asked_of, for_cards
from rocmenv.formats.record import Environment
from rocmenv.installer.converge import RECEIPT
from rocmenv.installer.wheels import TOOLS, Venv, project_of
from rocmenv.planning.apt.packages import mirrored
from rocmenv.planning.commands.install_repairs import fault_of
from rocmenv.planning.commands.locked import with_lock
from rocmenv.planning.kinds.base import store_of
from rocmenv.planning.kinds.image import lock_of, on_base
from rocmenv.planning.kinds.registry import kind_of, layout_of
from rocmenv.planning.request import Context, Request
from rocmenv.planning.workloads.placement import has_wheels, paths_of
from rocmenv.provision.images import image_lock
from rocmenv.provision.wheel_hashes import Index, wheel_hashes


def lock_for(environment: Environment, context: Context) -> Lock:
    """The environment's lock. Refuses one that could not be installed again."""
    lock = contents_of(environment, context)
    holds_rocm_from_apt = kind_of(environment).uses_host_apt and not environment.bare
    unknown = [name for name, pin in lock.packages.items() if not pin.sha256]
    if not lock.base and (unknown or (holds_rocm_from_apt and not lock.packages)):
        message = f"apt's lists do not have the installed version of {(unknown or environment.packages)[0]}"
        hint = f"run: sudo apt-get update; if it has been replaced: rocmenv upgrade --refresh {environment.name}"
        raise RefusedError("lock-incomplete", f"{message}, so its SHA-256 is not known", hint)
    return lock


def contents_of(environment: Environment, context: Context) -> Lock:
    """All that the environment holds, with the hashes that can be found."""
    require_known_contents(environment)
    if kind_of(environment).needs_engine:
        lock = image_lock(environment)
        # An image can be locked with no network.
        with contextlib.suppress(RocmenvError):
            return _with_wheel_hashes(lock, environment, context)
        return lock
    if fault := fault_of(environment, context):
        hint = f"first run: rocmenv install --name {environment.name}"
        raise RefusedError("environment-outdated", f"{environment.name} {fault}", hint)
    packages, dependencies = _host_pins(environment, context)
    fields = {
        **asked_of(environment),
        **({"python": _python_of(environment, context)} if has_wheels(environment) else {}),
        "system": context.system.name if packages or dependencies else None,
        "packages": msgspec.to_builtins(packages),
        "dependencies": msgspec.to_builtins(dependencies),
        "python_packages": _python_packages(environment, context),
    }
    return _with_wheel_hashes(msgspec.convert(fields, Lock), environment, context)


def require_known_contents(environment: Environment) -> None:
    if environment.external:
        message = f"rocmenv did not install {environment.name}, and does not know all that it is made of"
        raise RefusedError("external", message, "rocmenv install")


def distribution_of(lock: Lock, context: Context) -> tuple[str, str]:
    """The distribution and the suite that the lock's apt packages are of."""
    suite = lock.base.suite if lock.base else lock.system or ""
    systems = context.catalog.systems.values()
    return next((each.distribution for each in systems if suite in (each.name, *each.aliases)), "debian"), suite


def without_hashes(lock: Lock) -> list[str]:
    """The Python packages whose files the lock cannot vouch for."""
    return [pin for pin in lock.python_packages if pin not in lock.python_hashes]


def locked_request(lock: Lock, context: Context) -> Request:
    """`with_lock`, after a look into the environment of that name on this machine.

    One that holds what the lock says needs no change, although it was installed before the lock was written.
    """
    request = with_lock(lock, context.request, context.catalog)
    namesakes = (each for each in context.machine.environments if each.name == request.name and not each.external)
    environment = min(namesakes, key=lambda each: each.scope != context.own_scope, default=None)
    if environment is None or not _is_asked_alike(environment, lock):
        return request
    own = for_cards(lock, environment.targets, environment.build_targets)
    if kind_of(environment).needs_engine:
        is_met = _image_holds(own, environment, context)
    else:
        is_met = set(own.python_packages) <= set(_venv(environment, context).pins(["*"]))
    return msgspec.structs.replace(request, meets_lock=is_met)


def _is_asked_alike(environment: Environment, lock: Lock) -> bool:
    asked = asked_of(environment)
    is_same = all(asked[field] == getattr(lock, field) for field in ("release", "usecase", "bare"))
    return is_same and all(asked[field] == sorted(getattr(lock, field)) for field in ("workloads", "extra_packages"))


def _image_holds(lock: Lock, environment: Environment, context: Context) -> bool:
    if environment.details["image"] in context.machine.probed.missing_images:
        return False
    try:
        held = image_lock(environment) if lock_of(environment) != lock else lock
    except RocmenvError:
        return False
    is_same = held.packages == lock.packages if lock.base else lock.packages.items() <= held.packages.items()
    return is_same and set(lock.python_packages) <= set(held.python_packages)


def _host_pins(environment: Environment, context: Context) -> tuple[dict[str, Pin], dict[str, Pin]]:
    """ROCm's own apt packages and their dependencies. The tools that wheels take from the host are left out."""
    uses_apt = kind_of(environment).uses_host_apt
    roots = [name for build in environment.builds.values() for name in build.packages]
    roots += [*environment.packages, *environment.extra_packages] if uses_apt else []
    if not roots or not context.machine.probed.apt_runs:
        return {}, {}
    # It loads the collection's code, and with that Ansible.
    from rocmenv.provision.host_pins import installed_pins

    release = context.catalog.releases.get(environment.release)
    repository = release.systems.get(context.system.name) if release and uses_apt else None
    packages, dependencies = installed_pins(roots, repository.url if repository else None, context.system.rocm_signs)
    return (packages, dependencies) if packages or uses_apt else ({}, {})


def _python_packages(environment: Environment, context: Context) -> list[str]:
    """What ROCm and the workloads asked for, and all that it needs. What the user added is theirs to lock."""
    layout = layout_of(environment, store_of(environment, context))
    asked = {project_of(each) for each in environment.packages} if layout.shares_venv else set()
    for name, build in environment.builds.items():
        with contextlib.suppress(FileNotFoundError):
            receipt = Path(paths_of(name, environment, layout).home, RECEIPT)
            asked.update(json.loads(receipt.read_text())["projects"] if build.recipe.wheels else ())
    venv = _venv(environment, context)
    needed = venv.needed_by(asked) - set(TOOLS)
    if missing := sorted(asked - needed - set(TOOLS)):
        message = f"{environment.name} has lost {', '.join(missing)}"
        raise RefusedError("environment-outdated", message, "first run: rocmenv doctor --fix")
    return sorted(pin for pin in venv.pins(["*"]) if project_of(pin) in needed)


def _with_wheel_hashes(lock: Lock, environment: Environment, context: Context) -> Lock:
    """The lock with the hashes of its Python packages. Those that an install has checked are not asked for again."""
    installed_from = lock_of(environment)
    known = installed_from.python_hashes if installed_from else {}
    compiled = {
        each.name for build in environment.builds.values() if (job := build.recipe.compile) for each in job.projects
    }
    wanted = [pin for pin in lock.python_packages if pin not in known and project_of(pin) not in compiled]
    found = wheel_hashes(wanted, _indexes(environment, context), _python_of(environment, context)) if wanted else {}
    hashes = known | found
    return msgspec.structs.replace(
        lock, python_hashes={pin: hashes[pin] for pin in lock.python_packages if pin in hashes}
    )


def _indexes(environment: Environment, context: Context) -> list[Index]:
    """Where the environment's wheels came from: the vendors' indexes, and last the machine's own."""
    mirror, release = context.request.mirror, context.catalog.releases.get(environment.release)
    vendors, own = [], []
    if release and release.wheels and layout_of(environment, store_of(environment, context)).shares_venv:
        vendors.append(Index(mirrored(release.wheels.index, mirror)))
    for wheels in (each for build in environment.builds.values() for each in build.recipe.wheels):
        if wheels.index:
            vendors.append(Index(mirrored(wheels.index, mirror)))
            continue
        if wheels.extra_index:
            vendors.append(
                Index(mirrored(wheels.extra_index, mirror), None, tuple(map(project_of, wheels.requirements)))
            )
        own.append(Index(None, wheels.find_links and mirrored(wheels.find_links, mirror)))
    return list(dict.fromkeys(vendors + own))


def _python_of(environment: Environment, context: Context) -> str:
    """The series of the Python that the environment's wheels are for."""
    if environment.interpreter:
        return environment.interpreter.series
    release = context.catalog.releases.get(environment.release)
    if kind_of(environment).needs_engine:
        base = release and on_base(release, environment.details.get("system")).container_base
        series = context.catalog.systems[base].python if base else None
    else:
        site = _venv(environment, context).site
        series = site.parent.name.removeprefix("python") if site else None
    return series or f"{sys.version_info.major}.{sys.version_info.minor}"


def _venv(environment: Environment, context: Context) -> Venv:
    path = Path(layout_of(environment, store_of(environment, context)).venv)
    return Venv(path, "", (), path)
