"""Gathers what an environment on the host is made of, as the payload of a bundle."""

import os
import subprocess
import tarfile
from collections.abc import Sequence
from pathlib import Path

from rocmenv.errors import RocmenvError


def pack_payload(packages: dict[str, str | None], directories: Sequence[str], scratch: Path) -> tuple[Path, list[str]]:
    """Downloads the packages and packs them with the directories. Returns a tar file in `scratch`, and warnings.

    `packages` has the installed version of each.
    """
    warnings = []
    downloads = scratch / "packages"
    (downloads / "partial").mkdir(parents=True)
    pinned = [f"{name}={version}" if version else name for name, version in packages.items()]
    if packages and _download(pinned, downloads):
        if problem := _download(list(packages), downloads):
            hint = "export needs the sources that the environment came from; check them with: sudo apt-get update"
            raise RocmenvError("download-failed", f"apt cannot fetch the packages: {problem}", hint)
        warnings.append("apt no longer offers every installed version, so the bundle holds those that it offers now")
    with tarfile.open(scratch / "payload.tar", "w") as archive:
        for file in sorted(downloads.glob("*.deb")):
            archive.add(file, f"packages/{file.name}")
            file.unlink()
        for directory in directories:
            archive.add(directory, f"store/{Path(directory).parent.name}")
    return scratch / "payload.tar", warnings


def _download(packages: list[str], directory: Path) -> str | None:
    """Downloads the packages with all that they depend on, and returns what failed, if anything.

    apt is told that nothing is installed, since the importing machine may lack anything.
    """
    settings = {
        "Dir::State::status": os.devnull,
        "Dir::Cache::archives": directory,
        "Dir::Cache::pkgcache": "",
        "Dir::Cache::srcpkgcache": "",
        "Debug::NoLocking": "true",
    }
    command = ["apt-get", "install", "--download-only", "--yes", "--quiet", "--no-install-recommends"]
    command += [f"--option={name}={value}" for name, value in settings.items()]
    # A newer C library needs the essential packages that were built with it.
    command += ["--", "?essential", *packages]
    done = subprocess.run(command, input="", capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"})
    errors = [line.removeprefix("E: ") for line in done.stderr.splitlines() if line.startswith("E: ")]
    return (errors or ["it gave no reason"])[0] if done.returncode else None
