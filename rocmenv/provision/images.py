"""Reads what an engine holds: an image's lock, its bytes, and the images that rocmenv made."""

import contextlib
import json
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

import msgspec

from rocmenv.environments.container.command import engine_here, require_engine, run_command
from rocmenv.errors import InputError, RocmenvError
from rocmenv.formats.lock import Lock, asked_of
from rocmenv.formats.record import Environment, ImageDetails
from rocmenv.installer.wheels import TOOLS, project_of
from rocmenv.planning.commands.prune import StoredImage
from rocmenv.planning.kinds.compiling import cache_prefix
from rocmenv.planning.kinds.image import is_whole, lock_of

SIZE_TIMEOUT_SECONDS = 2
# `pip freeze` would give a path for a wheel that was compiled here.
LIST_DISTRIBUTIONS = (
    "import importlib.metadata as m\nfor each in m.distributions(): print(f'{each.name}=={each.version}')"
)


def image_lock(environment: Environment) -> Lock:
    """A container's lock: the one that it was installed from, or else one made of what its build wrote down."""
    require_container(environment)
    if (lock := lock_of(environment)) and is_whole(environment):
        return msgspec.structs.replace(lock, name=environment.name)
    labels = _inspect_own(environment)["Config"]["Labels"]
    files = ["/usr/share/rocmenv/snapshot", "/usr/share/rocmenv/packages"]
    snapshot, *lines = ask_image(environment, ["cat", *files]).splitlines()
    suite, source, digest = labels["rocmenv.base"].rsplit("-", 2)
    fields = {
        **asked_of(environment),
        "system": environment.details.get("system"),
        "python_packages": _python_packages(environment),
        "base": {"suite": suite, "source": source, "digest": f"sha256:{digest}"},
        "snapshot": snapshot or None,
        "packages": {
            name: {"version": version, "sha256": None if sha256 == "-" else sha256}
            for name, version, sha256 in map(str.split, lines)
        },
    }
    return msgspec.convert(fields, Lock)


@contextlib.contextmanager
def saved_image(environment: Environment) -> Iterator[IO[bytes]]:
    """The image as a Docker archive, which both engines load. Saved by its id, it brings no name along."""
    command = [*engine_here(environment.details), "save", _inspect_own(environment)["Id"]]
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors) as engine:
            assert engine.stdout
            yield engine.stdout
        if engine.returncode:
            errors.seek(0)
            raise _failure(command, errors.read().decode(errors="replace"))


def image_id(environment: Environment) -> str:
    require_container(environment)
    return str(_inspect_own(environment)["Id"])


def require_container(environment: Environment) -> None:
    if environment.kind != "container":
        message = f"{environment.name} is a {environment.kind} environment, and this is for containers alone"
        cards = "".join(f" --gpu {target}" for target in environment.targets)
        raise InputError("not-a-container", message, f"rocmenv install --container{cards}")


def stored_images(engine: str, repository: str) -> tuple[StoredImage, ...]:
    command = engine_here({"engine": engine})
    listed = ask_engine([*command, "images", "--format={{.Repository}}:{{.Tag}}"]).split()
    names = sorted({name for name in listed if name.startswith(f"{repository}/")})
    found = ((name, inspect_image(command, name)) for name in names)
    return tuple(
        StoredImage(name, _size(command, name), (facts["Config"].get("Labels") or {}).get("rocmenv.base"))
        for name, facts in found
    )


def measured_mb(details: ImageDetails) -> int | None:
    """The size of a record's image, if its engine says so soon."""
    with contextlib.suppress(OSError, ValueError, subprocess.SubprocessError, RocmenvError):
        return round(_size(engine_here(details), details["image"], SIZE_TIMEOUT_SECONDS) / 1e6)
    return None


def build_is_left(engine: str, repository: str) -> bool:
    """Whether a build's container is there, as one is after an interruption."""
    listed = ask_engine([*engine_here({"engine": engine}), "ps", "--all", "--format={{.Names}}"]).split()
    return f"rocmenv-build-{repository.rpartition('/')[2]}" in listed


def compiler_caches(engine: str, repository: str) -> tuple[str, ...]:
    """The volumes in which a store's unfinished builds have compiled."""
    listed = ask_engine([*engine_here({"engine": engine}), "volume", "ls", "--quiet"]).split()
    return tuple(sorted(name for name in listed if name.startswith(cache_prefix(repository))))


def _size(engine: Sequence[str], image: str, seconds: float | None = None) -> int:
    """An image's bytes when unpacked. With Docker's containerd store, `inspect` would give the packed size."""
    question = ["history", "--human=false"] if engine[0] == "docker" else ["image", "inspect"]
    return sum(map(int, ask_engine([*engine, *question, "--format={{.Size}}", image], seconds).split()))


def _python_packages(environment: Environment) -> list[str]:
    venv = environment.variables.get("VIRTUAL_ENV")
    question = [f"{venv}/bin/python", "-I", "-c", LIST_DISTRIBUTIONS]
    found = ask_image(environment, question).split() if venv else []
    versions = {project_of(pin): pin.partition("==")[2] for pin in found}
    return sorted(f"{name}=={version}" for name, version in versions.items() if name not in TOOLS)


def _inspect_own(environment: Environment) -> Mapping[str, Any]:
    require_engine(msgspec.to_builtins(environment))
    try:
        return inspect_image(engine_here(environment.details), environment.details["image"])
    except RocmenvError as error:
        hint = f"build it again: rocmenv install --name {environment.name} --gpu {environment.targets[0]}"
        raise RocmenvError(
            "image-missing", f"the image of {environment.name} is gone ({error.message})", hint
        ) from None


def inspect_image(engine: Sequence[str], image: str) -> Mapping[str, Any]:
    facts: Mapping[str, Any] = json.loads(ask_engine([*engine, "image", "inspect", image]))[0]
    return facts


def ask_image(environment: Environment, command: Sequence[str], seconds: float | None = None) -> str:
    """Runs a command in the environment's bare image, and returns its output."""
    return ask_engine([*run_command(environment.details), environment.details["image"], *command], seconds)


def ask_engine(command: Sequence[str], seconds: float | None = None) -> str:
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=seconds, check=False
    )
    if done.returncode:
        raise _failure(command, done.stderr)
    return done.stdout


def _failure(command: Sequence[str], errors: str) -> RocmenvError:
    # `docker run` ends each complaint with a pointer to its --help.
    reason = next((line for line in reversed(errors.splitlines()) if line.strip() and " --help'" not in line), "")
    engine = "docker" if command[0] == "docker" else "podman"
    return RocmenvError("engine-failed", f"{engine} failed: {reason}", f"check it with: {engine} info")
