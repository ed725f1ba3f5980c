"""Podman or Docker, as far as making and removing images goes."""

from __future__ import annotations

import contextlib
import os
import pwd
import shutil
from collections.abc import Callable, Iterator
from typing import Any

from .journal import JournalFile
from .podman import run_options, save_workarounds, saved_workarounds, workarounds_to_try
from .podman_storage import prefer_overlay, remove_setting
from .step import StepError, attempt, run

# Only images under this name are rocmenv's. A label would not do, because people's own images inherit labels.
NAMESPACE = "localhost/rocmenv/"
# With a recipe's fingerprint after it, the label that gives the id of an image that this one is built on.
BUILT_ON = "rocmenv.built-on."
KFD = "/dev/kfd"
TRIAL = "/run/rocmenv/trial"
# What `docker info` says of a daemon that could build an image and not run it for us.
UNSUPPORTED_DOCKERS = {
    "system=Docker Desktop": "Docker Desktop runs containers in a virtual machine, which has no GPU",
    "root=/var/snap/": "the Docker snap is confined, and cannot mount rocmenv's files or yours",
}
# In a store, by driver: where its images are if Podman's own storage will not do.
SEPARATE_STORAGE = {"overlay": "images", "vfs": "images-vfs"}
# How Podman tells that overlays do not work, when it opens its storage or only when it starts a container.
CANNOT_OPEN = "backing file system is unsupported for this graph driver"
CANNOT_MOUNT = "mounting storage for container"
PROXY_VARIABLES = [
    case(f"{kind}_proxy") for kind in ("http", "https", "ftp", "all", "no") for case in (str.lower, str.upper)
]


class Engine:
    def __init__(self, step: dict[str, Any], store: str) -> None:
        self.name: str = step["engine"][0]
        self._step = step
        self._store = store
        self._separate = {driver: os.path.join(store, name) for driver, name in SEPARATE_STORAGE.items()}

    @property
    def command(self) -> list[str]:
        """The engine's command with its global options, which name rocmenv's separate storage if there is one."""
        driver = self._separate_driver()
        storage = [f"--root={self._separate[driver]}", f"--storage-driver={driver}"] if driver else []
        return [*self._step["engine"], *storage]

    @property
    def installed(self) -> bool:
        return shutil.which(self.name) is not None

    def start(self, journal: JournalFile) -> list[str]:
        """Checks that the engine answers, and chooses its storage. Returns what the user should know about it."""
        if not self.installed:
            raise self.unusable("it is not installed")
        notes = prefer_overlay(journal) if self.name == "podman" and not self._separate_driver() else []
        try:
            described = self.describe()
        except StepError as error:
            if CANNOT_OPEN not in str(error) or not os.geteuid():
                raise
            return self._fall_back_to_vfs(error)
        for sign, reason in UNSUPPORTED_DOCKERS.items():
            if sign in described:
                raise self.unusable(reason)
        if "vfs" not in described.split() or self._separate_driver():
            return notes
        slow = f"{self.name}'s storage here is vfs, which copies a whole image for each run"
        if self.name == "podman" and not self.own_images() and self._create_separate_storage("overlay"):
            return [f"{slow}, so rocmenv keeps its own in {self._separate['overlay']}"]
        return [f"{slow}, so rocmenv runs an unpacked copy" if self.name == "podman" and os.geteuid() else slow]

    def uses_vfs(self) -> bool:
        """Whether the storage driver is vfs, which copies the whole image for each container."""
        return "vfs" in self.describe().split()

    def with_vfs_fallback(
        self, make_image: Callable[[], list[str]], notes: list[str], journal: JournalFile
    ) -> list[str]:
        """Calls `make_image`, and calls it again on vfs if a user's overlays cannot be mounted.

        Returns its notes, after the `notes` of `start` unless the storage has changed since.
        """
        try:
            return notes + make_image()
        except StepError as error:
            if CANNOT_MOUNT not in str(error) or not os.geteuid() or self.own_images():
                raise
            if self._separate_driver() == "overlay":
                attempt(["podman", "unshare", "rm", "-rf", self._separate["overlay"]])
            # With it, the user's own containers would fail as ours did.
            remove_setting(journal)
            notes = self._fall_back_to_vfs(error)
        return notes + make_image()

    def describe(self) -> str:
        """The storage driver and, for Docker, where the daemon runs. Fails unless the engine answers."""
        docker = "{{.Driver}} system={{.OperatingSystem}} root={{.DockerRootDir}}"
        fields = "{{.Store.GraphDriverName}}" if self.name == "podman" else docker
        done = attempt([*self.command, "info", f"--format={fields}"])
        if done.returncode or "Cannot connect" in done.stdout:
            raise self.unusable(error_line(done.stdout))
        return done.stdout

    def unusable(self, reason: str, unavailable_as: str = "") -> StepError:
        """The error for an engine that cannot run containers."""
        hint = f"check it with: {self.name} info; ROCMENV_ENGINE chooses between podman and docker"
        directory = f"/run/user/{os.geteuid()}"
        if self.name == "podman" and os.geteuid() and shutil.which("loginctl") and not os.path.isdir(directory):
            hint = f"Podman may need {directory}: sudo loginctl enable-linger {pwd.getpwuid(os.geteuid()).pw_name}"
        message = f"{self.name} cannot run containers here: {reason}"
        key = unavailable_as or self._step.get("unavailable_as", "")
        return StepError("engine-unusable", message, hint, refused=True, unavailable=key)

    def call(self, *arguments: str) -> str:
        return run([*self.command, *arguments]).strip()

    def succeeds(self, *arguments: str) -> bool:
        return attempt([*self.command, *arguments]).returncode == 0

    def own_images(self, label: str = "", *, repository: str = "") -> list[str]:
        """The names of rocmenv's images, or of those with a label or in one store's repository."""
        filters = [f"--filter=label={label}"] if label else []
        names = self.call("images", "--format={{.Repository}}:{{.Tag}}", *filters).split()
        within = f"{repository}/" if repository else ""
        return [name for name in names if name.startswith(NAMESPACE) and name.startswith(within)]

    def images_beneath(self, recipe: str) -> list[str]:
        """The ids of the images of this recipe that one of ours is built on."""
        label = BUILT_ON + recipe
        return [self.label(name, label) for name in self.own_images(label)]

    def label(self, image: str, name: str) -> str:
        return self.inspect(image, f'{{{{index .Config.Labels "{name}"}}}}')

    def inspect(self, image: str, template: str) -> str:
        return self.call("image", "inspect", f"--format={template}", image).rpartition("\n")[2]

    def run_command(self, *arguments: str, workarounds: list[str] | None = None) -> list[str]:
        """The command that starts a container.

        No proxy setting becomes the container's own, because a commit would keep it, password and all.
        """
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
        return [
            *shared,
            *run_options(saved_workarounds(self._store) if workarounds is None else workarounds),
            *arguments,
        ]

    def test_run(self, image: str, scratch: str) -> list[str]:
        """Starts a container as `rocmenv run` will, so that an engine that cannot is known before a long download.

        Podman gets more tries, with other limits and cgroup settings. Returns notes.
        """
        os.makedirs(f"{scratch}/trial/seen")
        options = ["--rm", "--pid=host", "--uts=host", f"--volume={scratch}/trial:{TRIAL}:ro"]
        if os.path.exists(KFD):
            options.append(f"--device={KFD}")
        check = f"test -d {TRIAL}/seen || ! echo error: its containers do not see the files of this machine"
        failures = []
        for workarounds in workarounds_to_try(self._store) if self.name == "podman" else [[]]:
            done = attempt(self.run_command(*options, image, "sh", "-c", check, workarounds=workarounds))
            if done.returncode and CANNOT_MOUNT in done.stdout:
                # No option and no other runtime helps with that. The rest of the line lists every layer.
                cause = error_line(done.stdout).rpartition('": ')[2]
                raise self.unusable(f"{CANNOT_MOUNT} failed: {cause}")
            if done.returncode:
                failures.append(error_line(done.stdout))
                continue
            if not failures:
                return []
            save_workarounds(self._store, workarounds)
            return [f"Podman is run with {' '.join(workarounds) or 'no remedy'} here, after this: {failures[0]}"]
        raise self.unusable(failures[0], self._step.get("runtime_unavailable_as") or "")

    @contextlib.contextmanager
    def building(self, repository: str) -> Iterator[tuple[str, str]]:
        """Yields a container's name and a private directory, both of which are cleared before and after."""
        container, scratch = self.clear_build(repository)
        os.makedirs(scratch, mode=0o700)
        try:
            yield container, scratch
        finally:
            self.clear_build(repository)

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
        return not self.own_images(f"rocmenv.base={tag}", repository=repository) and self.succeeds("rmi", base)

    def _separate_driver(self) -> str | None:
        """The driver of the store's separate Podman storage, or None where Podman's own is used."""
        found = (driver for driver, path in self._separate.items() if os.path.isdir(path))
        return next(found, None) if self.name == "podman" else None

    def _fall_back_to_vfs(self, error: StepError) -> list[str]:
        """Switches to separate vfs storage and returns a note, or raises the error if that is not possible."""
        if self._separate_driver() or not self._create_separate_storage("vfs"):
            raise error
        return [
            f"Podman cannot mount an overlay for you here, so rocmenv keeps plain copies in {self._separate['vfs']}"
        ]

    def _create_separate_storage(self, driver: str) -> bool:
        """Creates separate storage with this driver, and returns whether Podman can use it."""
        os.makedirs(self._separate[driver], mode=0o700)
        if self.succeeds("images"):
            return True
        shutil.rmtree(self._separate[driver], ignore_errors=True)
        return False


def error_line(output: str) -> str:
    """The line of a program's output that says what went wrong."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    errors = [line for line in lines if line.lower().startswith(("e:", "error", "docker:", "dpkg: error", "cannot"))]
    return (errors or lines[-1:] or ["it gave no reason"])[0]
