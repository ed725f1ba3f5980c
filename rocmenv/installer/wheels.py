"""A virtual environment: installing into it with uv, guarding what is there, and taking it out again."""

from __future__ import annotations

import configparser
import contextlib
import fnmatch
import importlib.metadata
import os
import re
import sys
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from pathlib import Path
from typing import Any

from . import interpreter
from .running import NETWORK_HINT, InstallError, attempt, delete, run

SYSTEM_PYTHON = "/usr/bin/python3"
SYSTEM_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
# Without these of its own, `pip install` in the environment would reach the host's Python.
TOOLS = ("pip", "uv")
NETWORK_TROUBLE = "Failed to (fetch|download|extract|read)|error sending request|Forbidden|Unauthorized|Request failed"
# The caller's activation and habits must not choose what is installed.
UNWANTED = ("UV_CONSTRAINT", "UV_OVERRIDE", "UV_TORCH_BACKEND", "UV_SYSTEM_PYTHON", "UV_LINK_MODE", "UV_EXCLUDE_NEWER")
INDEX_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS")
BUILDS_HINT = "see the other builds with: rocmenv add --list"
PIP_SETTINGS = ("/etc/pip.conf", "~/.pip/pip.conf", "~/.config/pip/pip.conf")


class Venv:
    def __init__(self, path: Path, constraints: str, uv: Sequence[str], scratch: Path) -> None:
        """`uv` is the command that starts uv. If it is empty, as in an image, pip installs one."""
        self.path = path
        self.constraints = path / constraints
        self._uv = list(uv)
        self._scratch = scratch
        for name in UNWANTED:
            os.environ.pop(name, None)

    @property
    def site(self) -> Path | None:
        return next(self.path.glob("lib/python3*/site-packages"), None)

    def versions(self) -> dict[str, str]:
        return {name: each.version for name, each in distributions(self.path).items()}

    def create(self, provided: dict[str, Any] | None) -> None:
        """Makes the virtual environment anew, with the `provided` Python or else the system's."""
        delete(self.path)
        python = Path(SYSTEM_PYTHON if os.path.exists(SYSTEM_PYTHON) else os.path.realpath(sys.executable))
        if not self._uv:
            run([python, "-m", "venv", self._scratch / "tools"])
            run([self._scratch / "tools/bin/pip", "install", "--no-cache-dir", "uv"])
            self._uv = [str(self._scratch / "tools/bin/uv")]
        if provided:
            python = interpreter.unpack(provided, self.path, self._command())
        options = ["--no-project", "--no-python-downloads", "--allow-existing", f"--python={python}"]
        run([*self._command(), "venv", *options, self.path])

    def prepare(self, provided: dict[str, Any] | None) -> list[str]:
        """Makes the virtual environment if it is missing, with pip and uv. Returns what the user should be told."""
        if not (self.path / "bin/python").exists():
            self.create(provided)
        missing = [name for name in TOOLS if name not in self.versions()]
        if missing and attempt([*self._pip("install"), *missing], own_index()).returncode:
            return [f"{' and '.join(missing)} could not be fetched, so the environment has none of its own"]
        return []

    def install(self, wheels: dict[str, Any], home: Path, pins: Iterable[str], options: Sequence[str] = ()) -> None:
        (self._scratch / "pins").write_text("".join(f"{pin}\n" for pin in pins))
        # uv splits this option at spaces, so the file is named from its own directory.
        command = [*self._pip("install"), f"--directory={self._scratch}", "--constraint=pins", *options]
        command += [f"--requirement={home / wheels['file']}"] if wheels["file"] else []
        requirements = ["--", *wheels["requirements"]]
        # Addresses go by variable, since they may hold a password.
        if vendor := wheels["index"] or wheels["extra_index"]:
            # AMD's indexes answer 403 for a project that they lack, which stops uv, and hold some at one version.
            depth = [] if wheels["index"] else ["--no-deps"]
            alone = ["env", *(f"--unset={name}" for name in INDEX_VARIABLES[1:]), *command, "--no-config", *depth]
            _run_uv([*alone, *requirements], {"UV_DEFAULT_INDEX": vendor}, vendor)
        if not wheels["index"]:
            links = {"UV_FIND_LINKS": wheels["find_links"]} if wheels["find_links"] else {}
            _run_uv([*command, *requirements], own_index() | links, wheels["find_links"] or "")

    def require(self, expected: Iterable[str]) -> None:
        """Fails unless these are installed. uv passes over an extra that a version does not have."""
        present = self.versions()
        if missing := [name for name in expected if name not in present]:
            message = f"the index has no {missing[0]} for this version, so the card's code would be missing"
            raise InstallError("wheels", message, BUILDS_HINT)

    def pins(self, patterns: Sequence[str]) -> list[str]:
        """name==version for each installed distribution that matches a pattern.

        The version keeps its local tag, which alone tells a ROCm build from the CUDA build of the same version.
        """
        versions = sorted(self.versions().items())
        return [f"{name}=={version}" for name, version in versions if any(fnmatch.fnmatch(name, p) for p in patterns)]

    def guard(self, pins: Iterable[str]) -> None:
        """Writes the constraints that keep pip and uv from replacing the pinned builds.

        pip finds them through pip.conf even without an activation. uv needs UV_CONSTRAINT.
        """
        heading = "# rocmenv holds these at their ROCm builds. An install that needs others fails instead.\n"
        replace_text(self.constraints, heading + "".join(f"{pin}\n" for pin in sorted(set(pins))))
        settings = configparser.RawConfigParser()
        settings.read(self.path / "pip.conf")
        settings.read_dict({"install": {"constraint": self.constraints.as_uri()}})
        delete(self.path / "pip.conf")
        with (self.path / "pip.conf").open("w") as file:
            settings.write(file)

    def uninstall(self, names: Iterable[str]) -> None:
        if present := sorted(set(names) & self.versions().keys()):
            run([*self._pip("uninstall"), *present])

    def needed_by(self, names: Iterable[str]) -> set[str]:
        """The named distributions and all that they depend on.

        An extra counts, since nothing records whether it was asked for.
        """
        present = distributions(self.path)
        needed: set[str] = set()
        waiting = list(names)
        while waiting:
            name = waiting.pop()
            if name in present and name not in needed:
                needed.add(name)
                waiting += map(project_of, present[name].requires or ())
        return needed

    def requirements_on(self, names: Iterable[str], *, of: Iterable[str]) -> list[str]:
        """What some installed distributions require of these, as constraints."""
        present, wanted = distributions(self.path), set(names)
        lines = (line for name in of for line in present[name].requires or ())
        return sorted({line for line in lines if project_of(line) in wanted and "@" not in line})

    def _command(self) -> list[str]:
        return [*self._uv, "--no-progress", "--color=never", f"--cache-dir={self._scratch / 'cache'}"]

    def _pip(self, verb: str) -> list[str]:
        return [*self._command(), "pip", verb, f"--python={self.path / 'bin/python'}"]


def distributions(venv: Path) -> dict[str, importlib.metadata.Distribution]:
    """The installed distributions, by project. They are read as files, so the environment's Python need not work."""
    found = map(importlib.metadata.PathDistribution, sorted(venv.glob("lib/python3*/site-packages/*.dist-info")))
    return {project_of(each.metadata["Name"]): each for each in found if each.read_text("METADATA")}


def project_of(requirement: str) -> str:
    """The normalised name of the project in a requirement."""
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()


def trust_system(variables: MutableMapping[str, str]) -> None:
    """Names the system's authorities, unless others are named. uv would bring its own, without a company's."""
    if os.path.isfile(SYSTEM_CERTIFICATES):
        variables.setdefault("SSL_CERT_FILE", SYSTEM_CERTIFICATES)


def own_index() -> dict[str, str]:
    """The variable that gives uv the index that pip is set to, unless uv has its own.

    uv does not read pip's settings, where most machines name their mirror.
    """
    if any(name in os.environ for name in INDEX_VARIABLES[:2]):
        return {}
    index = pip_setting("index-url")
    return {"UV_DEFAULT_INDEX": index} if index else {}


def pip_setting(name: str) -> str:
    """One of pip's global settings, from its variable or its files. Empty if it is not set."""
    settings = configparser.RawConfigParser(strict=False)
    with contextlib.suppress(configparser.Error, UnicodeError):
        settings.read(map(os.path.expanduser, (*PIP_SETTINGS, os.environ.get("PIP_CONFIG_FILE", ""))))
    return os.environ.get(f"PIP_{name.upper().replace('-', '_')}") or settings.get("global", name, fallback="")


def replace_text(path: Path, text: str) -> None:
    """Writes a new file in place of the old. The old may be hard-linked into the backup that a failure brings back."""
    delete(path)
    path.write_text(text)


def _run_uv(command: Sequence[str], variables: Mapping[str, str], index: str) -> None:
    done = attempt(command, variables)
    if done.returncode:
        raise _explain(done.stdout, index)


def _explain(output: str, index: str) -> InstallError:
    """Turns uv's output into an error."""
    # uv draws its chain of causes as a tree, and wraps the lines.
    text = " ".join(re.sub(r"[^ -~]", " ", re.sub(r"^(Using Python|Resolved) .*", "", output, flags=re.M)).split())
    if "Hash mismatch" in text:
        hint = "the index has another file under that version; lock again only if you trust it"
        return InstallError("changed", f"a wheel differs from the SHA-256 in the lock: {text[:400]}", hint)
    if re.search(NETWORK_TROUBLE, text):
        return InstallError("unreachable", f"uv cannot fetch the wheels: {text[:400]}", NETWORK_HINT, unavailable=index)
    return InstallError("wheels", f"uv cannot install the wheels: {text[:500]}", BUILDS_HINT)
