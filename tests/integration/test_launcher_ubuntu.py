"""bin/rocmenv where Ubuntu differs from Debian, against a repository on loopback in place of the machine's own."""

import shutil
import subprocess
import sys

import pytest

from rocmenv import __version__
from tests.lab.cache import cached
from tests.lab.layers import DEBIAN_13
from tests.lab.shell import USER
from tests.standins.archives import Archives
from tests.standins.debs import Deb

CLONE = f"/home/{USER}/clone"
WHEELS = "/usr/share/python-wheels"
PYTHON = "/opt/python"


def pip_package(version):
    def fetch(directory):
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", directory, f"pip=={version}"]
        subprocess.run(command, check=True)

    (wheel,) = cached("pip-wheel", version, fetch).glob("*.whl")
    return Deb("python3-pip-whl", version, files={f"{WHEELS}/{wheel.name}": wheel.read_bytes()})


def first_run(host, **how):
    host.copy_checkout(CLONE, USER)
    return host.run([f"{CLONE}/bin/rocmenv", "--version"], user=USER, check=False, **how)


@pytest.mark.exhaustive
def test_ubuntu_pros_version_is_passed_over_when_its_password_cannot_be_read(lab):
    """The indexes of ESM are open and outrank the archive's. Its pool wants a password that only root may read."""
    public = pip_package("24.0")
    with Archives(ubuntu=[public], esm=[Deb(public.name, "24.0+esm3", files=public.files)]) as archives:
        archives.fail("esm/pool/*", 401)
        host = lab(DEBIAN_13, rocmenv=False)
        archives.replace_sources(host)
        host.write("/etc/apt/preferences.d/esm", "Package: *\nPin: release o=esm\nPin-Priority: 510\n")
        host.write("/etc/apt/auth.conf.d/90esm", f"machine {archives.url}/esm login bearer password x\n", mode=0o600)
        # With no index the set-up ends as soon as pip runs.
        done = first_run(host, env={"PIP_INDEX_URL": f"{archives.url}/no-index", "PIP_RETRIES": "0"})
        assert "error: pip could not install rocmenv's dependencies" in done.stderr
        assert any(path.startswith("esm/pool/") for path in archives.requests)
        assert "pip 24.0 " in host.run([f"{CLONE}/.venv/bin/python", "-m", "pip", "--version"], user=USER).stdout

        archives.fail("ubuntu/pool/*", 404)
        done = host.run([f"{CLONE}/bin/rocmenv", "--version"], user=USER, check=False)
        assert done.returncode == 1
        assert "401" in done.stderr
        assert done.stderr.count("error:") == 1
        assert "apt could not download one" in done.stderr


@pytest.mark.exhaustive
@pytest.mark.skipif(not shutil.which("micromamba"), reason="micromamba fetches Python 3.10")
def test_22_04s_pip_starts_without_distutils(lab):
    """Python 3.10, cut down and packaged as Ubuntu does it, and the pip of 22.04."""

    def fetch(directory):
        command = ["micromamba", "create", "-qy", "-p", directory / "python", "-c", "conda-forge", "python=3.10"]
        subprocess.run(command, check=True)

    python = cached("python-3.10", "conda-forge", fetch) / "python"
    library = python / "lib/python3.10"
    kept = ("__init__.py", "version.py")
    apart = (path for path in (library / "distutils").rglob("*.py") if path.parent.name != "tests")
    files = {
        f"/usr/lib/python3.10/{path.relative_to(library)}": path.read_bytes()
        for path in apart
        if str(path.relative_to(library / "distutils")) not in kept
    }
    host = lab(DEBIAN_13, rocmenv=False)
    subprocess.run(["cp", "--archive", python, host.path(PYTHON)], check=True)
    host.run(
        f"""
        cd {PYTHON}/lib/python3.10
        rm -r ensurepip site-packages/*
        find distutils -mindepth 1 -maxdepth 1 ! -name {kept[0]} ! -name {kept[1]} -exec rm -r {{}} +
        ln -sf {PYTHON}/bin/python3.10 /usr/bin/python3
        """
    )
    with Archives(ubuntu=[pip_package("22.0.2"), Deb("python3-distutils", "3.10.8", files=files)]) as archives:
        archives.replace_sources(host)
        before = host.packages()
        done = first_run(host)
    assert done.stdout == f"rocmenv {__version__}\n", done.stderr
    assert "Traceback" not in done.stderr
    assert "3.10" in host.run([f"{CLONE}/.venv/bin/python", "--version"]).stdout
    assert host.packages() == before
