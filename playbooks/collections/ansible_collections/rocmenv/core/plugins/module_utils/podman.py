"""The options with which Podman starts a container. rocmenv/environments/container/podman.py has those of `run`."""

from __future__ import annotations

import itertools
import os
import resource

from .filesystem import read_text, remove_file, write_atomically

PID_MAX = "/proc/sys/kernel/pid_max"
# In a store: the options without which the test run failed, one on each line.
WORKAROUNDS = "podman-options"
LIMITS = {"nofile": resource.RLIMIT_NOFILE, "nproc": resource.RLIMIT_NPROC, "memlock": resource.RLIMIT_MEMLOCK}
OTHER_LIMITS = (
    # None are set, so the container inherits Podman's.
    ["--ulimit=host"],
    ["--ulimit=nofile=1024:4096", "--ulimit=nproc=4096:4096"],
)
OTHER_CGROUPS = (
    # systemd does not answer, as after su.
    ["--cgroup-manager=cgroupfs"],
    # The hierarchy is read-only. --cgroups=disabled forbids the host's processes, so crun is told itself.
    ["--cgroup-manager=cgroupfs", "--cgroups=no-conmon", "--runtime-flag=cgroup-manager=disabled"],
)


def run_options(workarounds: list[str]) -> list[str]:
    options = ["--http-proxy=false"]
    if os.geteuid() == 0 or os.path.exists("/sys/fs/cgroup/cgroup.controllers"):
        options.append("--pids-limit=-1")
    if not any(option.startswith("--ulimit") for option in workarounds):
        options += [f"--ulimit={name}={_ulimit(limit)}" for name, limit in LIMITS.items()]
    return options + workarounds


def workarounds_to_try(store: str) -> list[list[str]]:
    """The sets of options to try, in order: what worked before, none, each workaround alone, and then the pairs."""
    pairs = [limits + cgroups for limits, cgroups in itertools.product(OTHER_LIMITS, OTHER_CGROUPS)]
    kept = saved_workarounds(store)
    return [kept, *(each for each in ([], *OTHER_CGROUPS, *OTHER_LIMITS, *pairs) if each != kept)]


def saved_workarounds(store: str) -> list[str]:
    return (read_text(os.path.join(store, WORKAROUNDS)) or "").split()


def save_workarounds(store: str, workarounds: list[str]) -> None:
    """Saves the options in the store, for later builds and for `rocmenv run`."""
    if workarounds:
        write_atomically(os.path.join(store, WORKAROUNDS), "".join(f"{option}\n" for option in workarounds))
    else:
        remove_file(os.path.join(store, WORKAROUNDS))


def _ulimit(limit: int) -> str:
    """The caller's own limit, as far as Podman can pass it on."""
    values = [-1 if value == resource.RLIM_INFINITY else value for value in resource.getrlimit(limit)]
    if limit == resource.RLIMIT_NPROC and (most := int(read_text(PID_MAX) or 0)):
        values = [most if value < 0 else min(value, most) for value in values]
    return ":".join(map(str, values))
