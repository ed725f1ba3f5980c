"""The command line that runs a program in a container environment, and what probing asks of the engines.

`rocmenv run` imports this for every call, so it uses only the cheapest parts of the standard library.
"""

from __future__ import annotations

import os

from rocmenv.environments import store
from rocmenv.environments.container import docker, podman, view
from rocmenv.environments.container.own_packages import with_own_packages
from rocmenv.environments.container.site_mounts import site_mounts
from rocmenv.environments.container.tree import (
    bubblewrap,
    bubblewrap_is_allowed,
    for_podman,
    tree_name,
    with_lasting_runtime,
)
from rocmenv.errors import RocmenvError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any

KFD = "/dev/kfd"
# In a store, by driver: where its images are if Podman's own storage will not do.
STORAGE_APART = {"overlay": "images", "vfs": "images-vfs"}

# Runs as the container's root, and becomes the caller. A rootless engine's root already is the caller, so a nested
# namespace only renames it: --userns=keep-id would instead copy the whole image to change its owners. Where an
# old base or a security policy forbids that, the name stays root, and files are still the caller's.
ENTRY = r"""
uid=$1 gid=$2 groups=$3 name=$4 engine=$5 devices=$6; shift 6
for device in $devices; do
  [ -r "$device" ] && [ -w "$device" ] ||
    echo "warning: no access to $device, so programs will find no GPU; log in again, or run: rocmenv doctor" >&2
done
if ! command -v -- "$1" >/dev/null && [ ! -e "$1" ]; then
  hint="rocmenv install --name $ROCMENV_ACTIVE --package PACKAGE, or a larger --usecase"
  case $1 in ./* | ../*) hint="build it first, or check the working directory" ;; esac
  printf 'error: %s is not in this environment\nhint: %s\n' "$1" "$hint" >&2
  exit 127
fi
[ "$uid" = 0 ] && exec "$@"
# With builtins, since each call of a tool waits for this. A tree's own files are read-only, and lie apart.
recall() {
  [ -L "/etc/$1" ] && set -- "image/$1"
  known=; while IFS= read -r entry || [ -n "$entry" ]; do known="$known$entry
"; done <"/etc/$1"
}
recall passwd; printf '%s\n%s' "$name:x:$uid:$gid::$HOME:/bin/bash" "$known" >/etc/passwd
recall group
{ printf %s "$known"; for id in $gid $groups; do printf '%s\n' "$name:x:$id:"; name=host-$id; done; } >/etc/group
[ "$engine" = bwrap ] && exec "$@"
if [ "$engine" = podman ]; then
  rename="unshare --map-user=$uid --map-group=$gid --"
  $rename true 2>/dev/null || rename=
  exec $rename "$@"
fi
[ -O "$HOME" ] && exec "$@"
exec setpriv --reuid="$uid" --regid="$gid" --groups="$(echo $gid $groups | tr ' ' ,)" -- "$@"
"""


def wrap(
    record: Mapping[str, Any],
    argv: Sequence[str],
    variables: Mapping[str, str],
    render_nodes: Sequence[str],
    volumes: Sequence[str],
    environ: Mapping[str, str] = os.environ,
    first: str = "",
    warn: Callable[[str], None] = lambda message: None,
) -> list[str]:
    """Returns the command line that runs `argv` in the record's container.

    `variables` are the environment's own. The caller's are passed by name alone, so the result must be run with
    `environ`. `first` is shell code that runs inside before `argv` does.
    """
    details = record["details"]
    tree = _tree_to_enter(record)
    engine = _choose_engine(record, tree, environ)
    devices = [device for device in (KFD, *render_nodes) if render_nodes and os.path.exists(device)]
    site, site_devices = site_mounts(record["prefix"], warn)
    # Docker's daemon hands the devices over as root, whatever groups this login has yet.
    groups = {*os.getgroups(), *(os.stat(device).st_gid for device in devices)} - {os.getegid()}
    identity = [os.geteuid(), os.getegid(), " ".join(map(str, sorted(groups))), view.user_name(environ)]
    entry = ["/bin/sh", "-c", first + ENTRY, "rocmenv", *map(str, identity), engine, " ".join(devices), *argv]
    shared, directory = view.shares(record["prefix"], site, volumes, environ)
    temporary, for_temporary = view.temporary_directory(record["prefix"], shared, environ)
    variables, packages = with_own_packages(record["name"], {**temporary, **variables})
    shared |= for_temporary | packages
    devices += site_devices
    if engine == "bwrap":
        own = view.fixed_variables(variables, environ)
        return bubblewrap(tree, shared, directory, devices, own, environ) + entry
    if engine == "podman" and tree:
        storage, root, shared = for_podman(tree, shared, environ)
        run = with_lasting_runtime(run_command(details | {"engine": engine}, storage), environ)
    else:
        run, root = run_command(details | {"engine": engine}), [details["image"]]
    return [
        *run,
        "--interactive",
        # A terminal merges stderr into stdout and rewrites line ends, which would damage a pipe.
        *(["--tty"] if all(map(os.isatty, range(3))) else []),
        *(f"--device={device}" for device in devices),
        # RDMA pins memory, and Docker would give the daemon's limit in place of the job's.
        *([podman.ulimit_option("memlock")] if site_devices and engine == "docker" else []),
        view.shared_memory(),
        *view.mount_options(shared),
        f"--workdir={directory}",
        *view.variables(variables, environ),
        *root,
        *entry,
    ]


def run_command(details: Mapping[str, Any], storage: Sequence[str] = ()) -> list[str]:
    """Returns the start of the engine's `run` command, with the options that every container gets.

    It shares the host's network and processes, since the container is there for its files alone.
    """
    shared = ["run", "--rm", "--network=host", "--pid=host", "--uts=host", "--log-driver=none"]
    shared += ["--pull=never", "--security-opt=label=disable"]
    if details["engine"] == "docker":
        # The default, Ctrl-P, is the shell's previous line.
        return ["docker", *shared, "--detach-keys=ctrl-^,ctrl-^"]
    engine = [*engine_command(details), *storage] if storage else engine_here(details)
    return podman.in_callers_cgroup([*engine, *shared, *podman.run_options()])


def engine_command(details: Mapping[str, Any]) -> list[str]:
    if details["engine"] == "docker":
        return ["docker"]
    return ["podman", "--log-level=error", *([f"--runtime={details['runtime']}"] if details.get("runtime") else [])]


def engine_here(details: Mapping[str, Any]) -> list[str]:
    """The engine's command, with the store's own storage if the install found Podman's slow or unusable."""
    for driver, name in STORAGE_APART.items():
        images = os.path.join(store.own_directory(), name)
        if details["engine"] == "podman" and os.path.isdir(images):
            return [*engine_command(details), f"--root={images}", f"--storage-driver={driver}"]
    return engine_command(details)


def require_engine(record: Mapping[str, Any], environ: Mapping[str, str] = os.environ) -> None:
    """Raises unless the caller can reach the engine that holds this record's image."""
    name, engine = record["name"], record["details"]["engine"]
    again = f"rocmenv install --container --rocm {record['release']} --gpu {' --gpu '.join(record['targets'])}"
    if not is_on_path(engine, environ):
        raise RocmenvError("engine-missing", f"{name} runs in {engine}, which is not installed", again)
    if engine == "docker":
        docker.require_daemon(name, environ)
    if _belongs_to_root(record):
        message = f"{name} was installed by root, and Podman keeps root's images from other users"
        raise RocmenvError("image-of-root", message, "run this under sudo")
    if engine == "podman":
        podman.require_runtime_directory(name, engine_here(record["details"]), environ)


def missing_images(records: Iterable[Mapping[str, Any]]) -> tuple[str, ...]:
    """The recorded images that are gone, or whose tree is. Those that the caller cannot ask about count as there."""
    containers = [record for record in records if record["kind"] == "container"]
    wanted = [record["details"] for record in containers if not _belongs_to_root(record)]
    present = {details["engine"]: details for details in wanted}
    listed = {engine: _image_names(details) for engine, details in present.items()}
    lost = [
        each["image"] for each in wanted if (names := listed[each["engine"]]) is not None and each["image"] not in names
    ]
    shared = (record["details"] for record in containers if "tree" in record["details"])
    return tuple(dict.fromkeys(lost + [each["image"] for each in shared if not os.path.isdir(each["tree"])]))


def storage_directory(engine: str) -> str:
    """Where an engine keeps the caller's images, unless it is configured otherwise."""
    if engine == "docker":
        return "/var/lib/docker"
    if os.geteuid() == 0:
        return "/var/lib/containers"
    return os.path.join(os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share"), "containers")


def is_on_path(program: str, environ: Mapping[str, str] = os.environ) -> bool:
    directories = environ.get("PATH", os.defpath).split(os.pathsep)
    return any(os.access(os.path.join(directory, program), os.X_OK) for directory in directories)


def _choose_engine(record: Mapping[str, Any], tree: str, environ: Mapping[str, str]) -> str:
    """The program that starts the container: bwrap, podman or docker."""
    name, engine = record["name"], str(record["details"]["engine"])
    if not tree:
        require_engine(record, environ)
        return engine
    if not os.path.isdir(tree):
        message = f"the files of {name} are gone from {tree}"
        raise RocmenvError("image-missing", message, f"sudo rocmenv install --name {name} --gpu {record['targets'][0]}")
    if is_on_path("bwrap", environ) and bubblewrap_is_allowed(environ):
        return "bwrap"
    if engine == "docker" and is_on_path(engine, environ) and docker.is_usable(environ):
        return engine
    if is_on_path("podman", environ) and (is_on_path("newuidmap", environ) or not _has_id_range(environ)):
        return "podman"
    message = f"you cannot enter {name}: bubblewrap is missing or not allowed here, and no engine is open to you"
    raise RocmenvError("engine-unusable", message, "ask root for: apt-get install bubblewrap podman crun uidmap")


def _has_id_range(environ: Mapping[str, str]) -> bool:
    """Whether /etc/subuid has the caller. Podman then insists on newuidmap."""
    names = (view.user_name(environ), str(os.geteuid()))
    try:
        with open("/etc/subuid", encoding="utf-8", errors="replace") as file:
            return any(line.partition(":")[0] in names for line in file)
    except OSError:
        return False


def _tree_to_enter(record: Mapping[str, Any]) -> str:
    """The directory of the unpacked image, or "" where the caller runs the image in the engine's storage."""
    details = record["details"]
    if os.geteuid() == 0:
        return ""
    if "tree" in details:
        return str(details["tree"])
    name = tree_name(details["engine"], details["image"])
    own = os.path.join(store.store_directory("user"), "trees", name)
    return own if os.path.isdir(own) else ""


def _belongs_to_root(record: Mapping[str, Any]) -> bool:
    """Whether the image is in root's Podman storage, which this caller cannot use."""
    return record["scope"] == "machine" and record["details"]["engine"] == "podman" and os.geteuid() != 0


def _image_names(details: Mapping[str, Any]) -> list[str] | None:
    """The names of the engine's images, or None if it cannot be asked. One that is not installed has none."""
    import subprocess

    command = [*engine_here(details), "images", "--format={{.Repository}}:{{.Tag}}"]
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=20, check=True).stdout.split()
    except FileNotFoundError:
        return []
    except (OSError, subprocess.SubprocessError):
        return None
