"""What Podman needs to start a container for this caller: its limits, its cgroup, and a runtime directory.

`rocmenv run` imports this, so it uses only the cheapest parts of the standard library.
"""

from __future__ import annotations

import os
import resource

from rocmenv.environments import store
from rocmenv.environments.container.view import user_name
from rocmenv.errors import RocmenvError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

PID_MAX = "/proc/sys/kernel/pid_max"
UNIFIED_CGROUPS = "/sys/fs/cgroup/cgroup.controllers"
SYSTEMD = "/run/systemd/system"
# In a store: the options without which the trial at install failed, one on each line.
OPTIONS_FILE = "podman-options"
LIMITS = {"nofile": resource.RLIMIT_NOFILE, "nproc": resource.RLIMIT_NPROC, "memlock": resource.RLIMIT_MEMLOCK}


def run_options() -> list[str]:
    """The options of `podman run` that Docker does not get."""
    saved = _saved_options()
    options = ["--detach-keys="]
    if _limits_pids():
        options.append("--pids-limit=-1")
    # Podman's own defaults may be more than this process is allowed to set.
    if not any(option.startswith("--ulimit") for option in saved):
        options += map(ulimit_option, LIMITS)
    if os.geteuid():
        options.append("--group-add=keep-groups")
    return options + saved


def ulimit_option(name: str) -> str:
    """The option that gives a container one of the caller's limits."""
    return f"--ulimit={name}={_ulimit(LIMITS[name])}"


def in_callers_cgroup(command: list[str]) -> list[str]:
    """Keeps a user's container in the caller's cgroup, where the limits of a job or a service hold.

    Podman would ask the user's systemd for new scopes, one of them for itself whatever its cgroup manager is.
    """
    if os.geteuid() == 0 or not os.path.exists(UNIFIED_CGROUPS) or not os.path.isdir(SYSTEMD):
        return command
    without_bus = ["/usr/bin/env", "DBUS_SESSION_BUS_ADDRESS=unix:path=/dev/null"]
    return [*without_bus, command[0], "--cgroup-manager=cgroupfs", *command[1:]]


def require_runtime_directory(name: str, engine: Sequence[str], environ: Mapping[str, str]) -> None:
    """Raises if Podman fails for want of /run/user/UID. Only storage that was made during a login needs it."""
    directory = f"/run/user/{os.geteuid()}"
    if os.geteuid() == 0 or os.path.isdir(directory) or not os.path.isdir(SYSTEMD):
        return
    import subprocess

    if subprocess.run([*engine, "ps"], stdin=subprocess.DEVNULL, capture_output=True, env=environ).returncode:
        user = user_name(environ)
        message = f"{name} runs in Podman, which needs {directory}, and that is there only while {user} is logged in"
        raise RocmenvError("no-runtime-directory", message, f"sudo loginctl enable-linger {user}")


def overlay_setting() -> str:
    """The path of the file with which an install makes a user's Podman store images with overlay."""
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return f"{settings}/containers/containers.conf.d/rocmenv-overlay.conf"


def _limits_pids() -> bool:
    """Whether a container could get a limit on its processes. Elsewhere Podman remarks on the option, or fails."""
    try:
        with open(UNIFIED_CGROUPS, "rb") as file:
            return b"pids" in file.read().split()
    except OSError:
        # On the older cgroups a user's containers have no limit.
        return os.geteuid() == 0


def _saved_options() -> list[str]:
    """The extra options of `podman run` that the install found this machine to need."""
    try:
        with open(os.path.join(store.own_directory(), OPTIONS_FILE), encoding="utf-8") as file:
            return file.read().split()
    except (OSError, ValueError):
        return []


def _ulimit(limit: int) -> str:
    """The caller's own limit, as far as Podman can pass it on.

    Podman 4 lowers its own nproc to kernel.pid_max, and cannot raise it again without CAP_SYS_RESOURCE. No more
    processes than that can exist anyway. From Python 3.15 "no limit" is a number too large for Podman to read.
    """
    values = [-1 if value == resource.RLIM_INFINITY else value for value in resource.getrlimit(limit)]
    if limit == resource.RLIMIT_NPROC and os.access(PID_MAX, os.R_OK):
        with open(PID_MAX, "rb") as file:
            most = int(file.read())
        values = [most if value < 0 else min(value, most) for value in values]
    return ":".join(map(str, values))
