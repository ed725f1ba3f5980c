"""Podman or Docker, as far as making and removing images goes."""

from __future__ import annotations

import os
import resource
import shutil
from typing import Any

from ansible.module_utils.rocmenv_journal import read_text, write_atomically
from ansible.module_utils.rocmenv_step import StepError, attempt, run

# Only images under this name are rocmenv's. A label would not do, because people's own images inherit labels.
NAMESPACE = "localhost/rocmenv/"
PID_MAX = "/proc/sys/kernel/pid_max"
PROXY_VARIABLES = [
    case(f"{kind}_proxy") for kind in ("http", "https", "ftp", "all", "no") for case in (str.lower, str.upper)
]


class Engine:
    def __init__(self, step: dict[str, Any], store: str) -> None:
        self.name: str = step["engine"][0]
        self._step = step
        self._store = store
        self._storage_apart = os.path.join(store, "images")

    @property
    def command(self) -> list[str]:
        apart = self.name == "podman" and os.path.isdir(self._storage_apart)
        return self._step["engine"] + [f"--root={self._storage_apart}", "--storage-driver=overlay"] * apart

    @property
    def installed(self) -> bool:
        return shutil.which(self.name) is not None

    def start(self) -> list[str]:
        """Fails unless the engine answers. Returns what the user should know about it."""
        if not self.installed:
            raise self.unusable("it is not installed")
        notes = self._prefer_overlay() if self.name == "podman" else []
        field = "{{.Store.GraphDriverName}}" if self.name == "podman" else "{{.Driver}}"
        done = attempt([*self.command, "info", f"--format={field}"])
        if done.returncode or "Cannot connect" in done.stdout:
            raise self.unusable(reason_in(done.stdout))
        if "vfs" not in done.stdout.split():
            return notes
        slow = f"{self.name}'s storage here is vfs, which copies a whole image for each run"
        return [f"{slow}, so rocmenv keeps its own in {self._storage_apart}" if self._store_apart() else slow]

    def unusable(self, reason: str) -> StepError:
        hint = f"check it with: {self.name} info; ROCMENV_ENGINE chooses between podman and docker"
        message = f"{self.name} cannot run containers here: {reason}"
        return StepError(
            "engine-unusable", message, hint, refused=True, unavailable=self._step.get("unavailable_as", "")
        )

    def call(self, *arguments: str) -> str:
        return run([*self.command, *arguments]).strip()

    def succeeds(self, *arguments: str) -> bool:
        return attempt([*self.command, *arguments]).returncode == 0

    def own_images(self, label: str = "") -> list[str]:
        filters = [f"--filter=label={label}"] if label else []
        names = self.call("images", "--format={{.Repository}}:{{.Tag}}", *filters).split()
        return [name for name in names if name.startswith(NAMESPACE)]

    def inspect(self, image: str, template: str) -> str:
        return self.call("image", "inspect", f"--format={template}", image).rpartition("\n")[2]

    def run_command(self, *arguments: str) -> list[str]:
        """No proxy setting becomes the container's own, because a commit would keep it, password and all."""
        shared = [
            *self.command,
            "run",
            "--network=host",
            "--pull=never",
            "--log-driver=none",
            "--security-opt=label=disable",
        ]
        if self.name == "docker":
            return [*shared, *(f"--env={name}=" for name in PROXY_VARIABLES), *arguments]
        limits = {"nofile": resource.RLIMIT_NOFILE, "nproc": resource.RLIMIT_NPROC}
        ceilings = [f"--ulimit={name}={_ulimit(limit)}" for name, limit in limits.items()]
        return [*shared, "--http-proxy=false", *ceilings, *arguments]

    def try_out(self, image: str) -> None:
        """Starts a container as `rocmenv run` will, so that an engine that cannot is known before a long download."""
        done = attempt(self.run_command("--rm", "--pid=host", "--uts=host", image, "true"))
        if done.returncode:
            raise self.unusable(reason_in(done.stdout))

    def clear_build(self, repository: str) -> tuple[str, str]:
        """Removes a build's container and directory, and returns their names. The store's lock shows it is over."""
        container, scratch = (
            f"rocmenv-build-{repository.rpartition('/')[2]}",
            os.path.join(self._store, "cache", "build"),
        )
        self.succeeds("kill", container)
        self.succeeds("rm", "--force", container)
        shutil.rmtree(scratch, ignore_errors=True)
        return container, scratch

    def drop_base(self, base: str) -> bool:
        """Removes a base unless one of its store's images is built on it."""
        repository, _, tag = base.partition("/base:")
        built_on = [name for name in self.own_images(f"rocmenv.base={tag}") if name.startswith(f"{repository}/")]
        return not built_on and self.succeeds("rmi", base)

    def _store_apart(self) -> bool:
        if self.name != "podman" or self.own_images():
            return False
        os.makedirs(self._storage_apart, mode=0o700)
        if self.succeeds("images"):
            return True
        shutil.rmtree(self._storage_apart, ignore_errors=True)
        return False

    def _prefer_overlay(self) -> list[str]:
        """Podman 4 starts a user's storage as vfs. Existing storage, and a choice already made, stay as they are."""
        home = os.path.expanduser("~")
        storage = os.path.join(os.environ.get("XDG_DATA_HOME") or f"{home}/.local/share", "containers/storage")
        settings = os.path.join(os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config", "containers")
        chosen = {"STORAGE_DRIVER", "CONTAINERS_STORAGE_CONF"} & set(os.environ)
        files = (storage, f"{settings}/storage.conf", "/etc/containers/storage.conf")
        if not os.geteuid() or chosen or any(map(os.path.exists, files)) or " 4." not in run(["podman", "--version"]):
            return []
        path = f"{settings}/containers.conf.d/rocmenv-overlay.conf"
        os.makedirs(os.path.dirname(path), exist_ok=True)
        write_atomically(path, '# Written by rocmenv.\n[engine]\nenv = ["STORAGE_DRIVER=overlay"]\n')
        if self.succeeds("images"):
            return [
                f"{path} makes Podman store your images with overlay, since its default here copies them for each run"
            ]
        os.unlink(path)
        shutil.rmtree(storage, ignore_errors=True)
        return []


def reason_in(output: str) -> str:
    """The line of a program's output that says what went wrong."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    errors = [line for line in lines if line.lower().startswith(("e:", "error", "docker:", "dpkg: error", "cannot"))]
    return (errors or lines[-1:] or ["it gave no reason"])[0]


def _ulimit(limit: int) -> str:
    """The caller's own limit, as far as Podman can pass it on. environments/container.py has the reasons."""
    values = [-1 if value == resource.RLIM_INFINITY else value for value in resource.getrlimit(limit)]
    if limit == resource.RLIMIT_NPROC and (most := int(read_text(PID_MAX) or 0)):
        values = [most if value < 0 else min(value, most) for value in values]
    return ":".join(map(str, values))
