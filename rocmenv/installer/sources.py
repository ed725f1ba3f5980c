"""Fetches one commit of a git repository, and builds it with CMake."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .jobs import count_jobs
from .running import NETWORK_HINT, InstallError, attempt, login_apart, run

# Nobody is there to type a password, and a stalled server must not be waited for.
GIT_SETTINGS = {"GIT_TERMINAL_PROMPT": "0", "GIT_HTTP_LOW_SPEED_LIMIT": "100", "GIT_HTTP_LOW_SPEED_TIME": "60"}
# HIP's compiler takes this much for a large file.
BYTES_PER_JOB = 2 << 30


def build(source: dict[str, Any], home: Path, scratch: Path, variables: Mapping[str, str], mirror: str | None) -> None:
    tree = (scratch if source["cmake"] else home) / "src"
    check_out(source, tree, mirror)
    if source["cmake"]:
        place = [f"-DCMAKE_INSTALL_PREFIX={home}", "-DCMAKE_INSTALL_LIBDIR=lib", "-DCMAKE_INSTALL_RPATH=$ORIGIN/../lib"]
        output = scratch / "build"
        run(["cmake", "-S", tree, "-B", output, "-DCMAKE_BUILD_TYPE=Release", *place, *source["cmake"]], variables)
        run(["cmake", "--build", output, f"--parallel={count_jobs(BYTES_PER_JOB)}"], variables)
        run(["cmake", "--install", output], variables)


def check_out(source: dict[str, Any], tree: Path, mirror: str | None, *, recursive: bool = False) -> None:
    """Fetches the source's commit into `tree`, with the submodules that it lists or, if `recursive`, with all.

    A commit's id is a hash of its files and of its submodules' ids, so git itself verifies what arrives.
    """
    commit = source["commit"]
    # Every user can read a program's arguments, so a mirror's password goes by variable.
    url, authorization = login_apart(source["url"])
    mirror = mirror and login_apart(mirror)[0]
    settings = GIT_SETTINGS
    if authorization:
        count = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        settings = settings | {
            "GIT_CONFIG_COUNT": str(count + 1),
            f"GIT_CONFIG_KEY_{count}": f"http.{mirror or url}.extraHeader",
            f"GIT_CONFIG_VALUE_{count}": f"Authorization: {authorization}",
        }
    run(["git", "init", "--quiet", tree])
    git = ["git", "-C", str(tree), "-c", "transfer.fsckObjects=true"]
    # Submodules name their own addresses.
    rewrite = ["-c", f"url.{mirror.rstrip('/')}/.insteadOf=https://"] if mirror else []
    fetch = [*git, "fetch", "--quiet", "--no-tags"]
    done = attempt([*fetch, "--depth=1", url, commit], settings)
    if done.returncode and "shallow" in done.stdout:
        # A mirror of plain files can only hand over whole branches.
        done = attempt([*fetch, url, "+refs/*:refs/mirrored/*"], settings)
    if done.returncode:
        raise _unreachable(url, done.stdout)
    if attempt([*git, "checkout", "--quiet", "--detach", commit]).returncode:
        raise InstallError("checksum", f"{url} does not have the commit {commit}", "bring the mirror up to date")
    update = [*git, *rewrite, "submodule", "update", "--init"]
    if recursive:
        # Their histories would be gigabytes.
        done = attempt([*update, "--recursive", "--depth=1"], settings)
        if done.returncode and "shallow" in done.stdout:
            done = attempt([*update, "--recursive"], settings)
    elif source["submodules"]:
        done = attempt([*update, "--", *source["submodules"]], settings)
    if done.returncode:
        raise _unreachable(url, done.stdout)


def _unreachable(url: str, output: str) -> InstallError:
    reason = output.strip().rpartition("\n")[2]
    return InstallError("unreachable", f"git cannot fetch {url}: {reason}", NETWORK_HINT, unavailable=url)
