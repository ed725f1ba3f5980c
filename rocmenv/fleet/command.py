"""Gives a host's users the `rocmenv` command: the controller's own code, with libraries for the host's Python.

The controller fetches those, so a host needs neither pip nor a way to an index. A host with the Debian package is
sent nothing.
"""

import hashlib
import importlib.metadata
import os
import subprocess
import sys
import tarfile
import tempfile
from functools import cache
from pathlib import Path

import msgspec

import rocmenv
from rocmenv.catalog.base import Size
from rocmenv.environments.container.view import TRUST_STORE
from rocmenv.errors import RefusedError
from rocmenv.fleet.artifacts import arrival
from rocmenv.installer.wheels import pip_setting
from rocmenv.machine.model import Machine
from rocmenv.machine.root import Root
from rocmenv.planning.plan import Contribution, Note, Plan
from rocmenv.planning.steps import COMMAND_HOME, COMMAND_LINK, Artifact, InstallCommand, SendFile
from rocmenv.resources import shipped_directory

STAMP = f"{COMMAND_HOME}/stamp"
PACKAGE = "rocmenv"
PACKAGE_HOME = "/usr/lib/rocmenv"
# The oldest C library among the systems that rocmenv installs on is Ubuntu 22.04's.
PLATFORM = "x86_64-manylinux_2_35"
SIZE = Size(download_mb=40, disk_mb=130)


class Command(msgspec.Struct, frozen=True, kw_only=True):
    """The state of the command on a host."""

    stamp: str = ""
    linked: bool = False
    # Something else has its name.
    foreign: bool = False


class LibraryArchive(Artifact, frozen=True, kw_only=True):
    python: str

    def build(self, destination: Path) -> None:
        with tempfile.TemporaryDirectory(prefix="rocmenv-") as tree:
            command = [sys.executable, "-m", "uv", "pip", "install", "--quiet", f"--target={tree}"]
            command += [f"--python={sys.executable}", f"--python-version={self.python}"]
            command += [f"--python-platform={PLATFORM}", "--only-binary=:all:", "--", *_requirements()]
            done = subprocess.run(command, cwd=tree, env=uv_settings(), capture_output=True, text=True, check=False)
            if done.returncode:
                reason = " ".join(done.stderr.split())[:300]
                message = f"the controller cannot fetch rocmenv's libraries for Python {self.python}: {reason}"
                hint = "check the controller's Python index, or set rocmenv_command: false"
                raise RefusedError("command-unavailable", message, hint)
            files = {str(path.relative_to(tree)): path for path in Path(tree).rglob("*")}
            _pack({name: path for name, path in files.items() if not name.startswith("ansible_test/")}, destination)


class ProgramArchive(Artifact, frozen=True, kw_only=True):
    def build(self, destination: Path) -> None:
        # With its list of requirements, the command on a host can be a controller in turn.
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as metadata:
            print(importlib.metadata.distribution("rocmenv").read_text("METADATA"), file=metadata, flush=True)
            listed = {f"rocmenv-{rocmenv.__version__}.dist-info/METADATA": Path(metadata.name)}
            _pack(_own_files() | listed, destination)


def read_command(root: Root) -> Command:
    linked = root.link(COMMAND_LINK) == f"{COMMAND_HOME}/bin/rocmenv"
    return Command(stamp=root.text(STAMP), linked=linked, foreign=not linked and root.exists(COMMAND_LINK))


def packaged_version(machine: Machine) -> str | None:
    """The version of rocmenv that the host has as a Debian package, without the mark of its build."""
    package = machine.apt.packages.get(PACKAGE)
    return package.version.partition("+")[0] if package and package.status == "installed" else None


def host_python(plan: Plan, machine: Machine, found: Command) -> str:
    """The Python that holds rocmenv and uv on the host, once the plan's first steps are done."""
    changes = [step.archives for step in plan.steps if isinstance(step, InstallCommand)]
    has_ours = changes[0] if changes else found.stamp
    return f"{PACKAGE_HOME if packaged_version(machine) and not has_ours else COMMAND_HOME}/bin/python"


def plan_command(wanted: bool, found: Command, python: str, machine: Machine) -> Contribution:
    packaged = packaged_version(machine)
    if not packaged:
        return _plan_own_copy(wanted, found, python, machine)
    if wanted and found.stamp:
        # Services and the site's scripts may name the copy, so it does not go unasked.
        message = f"{COMMAND_LINK} hides the package {PACKAGE}; `rocmenv_command: false` leaves only the package"
        hides = Contribution(notes=(Note("command-twice", "info", message),) if found.linked else ())
        return hides + _plan_own_copy(True, found, python, machine)
    message = f"its package {PACKAGE} is {packaged} and this is {rocmenv.__version__}; install the same version there"
    differs = (Note("command-version", "warning", message),) if packaged != rocmenv.__version__ else ()
    return Contribution(notes=differs) + _plan_own_copy(False, found, python, machine)


def _plan_own_copy(wanted: bool, found: Command, python: str, machine: Machine) -> Contribution:
    if not wanted:
        removal = InstallCommand(
            summary="Remove the rocmenv command", reason="rocmenv_command is false", archives=(), stamp=""
        )
        return Contribution(steps=(removal,) if found.stamp else ())
    artifacts = (
        LibraryArchive(name=f"libraries-python{python}@{_digest(*map(str.encode, _requirements()))}", python=python),
        ProgramArchive(name=f"program@{program_digest()}"),
    )
    stamp = "".join(f"{artifact.name}\n" for artifact in artifacts)
    notes = (
        (Note("command-foreign", "info", f"{COMMAND_LINK} was put there by something else, and stays"),)
        if found.foreign
        else ()
    )
    if found.stamp == stamp and (found.linked or found.foreign):
        return Contribution(notes=notes)
    reason = "so that the host's users can switch between its environments"
    sends = [
        SendFile(
            summary=f"Send {what}", reason=reason, artifact=artifact, source="", destination=arrival(artifact, machine)
        )
        for what, artifact in zip((f"libraries for Python {python}", "rocmenv itself"), artifacts, strict=True)
    ]
    install = InstallCommand(
        summary=f"Install the rocmenv command, version {rocmenv.__version__}",
        reason=reason,
        size=SIZE,
        archives=tuple(step.destination for step in sends),
        stamp=stamp,
        link=None if found.foreign else COMMAND_LINK,
    )
    return Contribution(steps=(*sends, install), notes=notes)


@cache
def program_digest() -> str:
    return _digest(*(name.encode() + path.read_bytes() for name, path in sorted(_own_files().items())))


def _own_files() -> dict[str, Path]:
    """Laid out as in the wheel, also where the controller runs from a checkout."""
    places = {"rocmenv": Path(rocmenv.__file__).parent}
    places |= {"rocmenv/data/profiles": shipped_directory("profiles")}
    places |= {"rocmenv/data/playbooks": shipped_directory("playbooks")}
    return {
        f"{place}/{path.relative_to(directory)}": path
        for place, directory in places.items()
        for path in directory.rglob("*")
        if path.is_file() and path.parent.name != "__pycache__"
    }


@cache
def _requirements() -> list[str]:
    return [line for line in importlib.metadata.requires("rocmenv") or () if "extra ==" not in line]


def uv_settings() -> dict[str, str]:
    """The variables for uv, which does not read pip's settings. Those may be all that a site has."""
    # uv would bring its own authorities, without a company's.
    authorities = TRUST_STORE if os.path.isfile(TRUST_STORE) else ""
    settings = {"UV_INDEX_URL": pip_setting("index-url"), "SSL_CERT_FILE": pip_setting("cert") or authorities}
    return {name: value for name, value in settings.items() if value} | dict(os.environ)


def _pack(files: dict[str, Path], destination: Path) -> None:
    with tarfile.open(destination, "w:gz", compresslevel=1, dereference=True) as archive:
        for name, path in sorted(files.items()):
            if path.is_file():
                archive.add(path, name)


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
