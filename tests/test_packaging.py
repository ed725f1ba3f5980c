"""Every way to install rocmenv gives a command that works away from the checkout."""

import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from rocmenv import __version__
from tests.checkouts import copy_checkout
from tests.pythons import INSTALLER_ENVIRONMENT, UV, run

pytestmark = pytest.mark.slow

LOCATIONS = """
from rocmenv.provision.ansible import ansible_playbook
from rocmenv.resources import shipped_directory
print(ansible_playbook(), shipped_directory("profiles"), shipped_directory("playbooks"), sep="\\n")
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    directory = copy_checkout(tmp_path_factory.mktemp("source"))
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "--message=Everything"]):
        run(*git, *arguments, cwd=directory)
    return directory


@pytest.fixture(scope="module")
def wheels(source, tmp_path_factory):
    """With no option, `build` makes the sdist and then the wheel from that."""
    built = {}
    for origin, options in {"checkout": ["--wheel"], "sdist": []}.items():
        directory = tmp_path_factory.mktemp("dist")
        run(sys.executable, "-m", "build", "--installer=uv", "--outdir", directory, *options, source)
        (built[origin],) = directory.glob("*.whl")
    return built


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def check_installation(command, venv, data, elsewhere):
    """Nothing of the installation is on PATH, as under pipx."""
    away = {"cwd": elsewhere, "env": {**os.environ, "PATH": "/usr/bin:/bin"}}
    assert __version__ in run(command, "--version", **away)
    assert json.loads(run(command, "profiles", "RX 6800 XT", "--json", **away))["target"] == "gfx1030"
    ansible, profiles, playbooks = map(Path, run(venv / "bin/python", "-I", "-c", LOCATIONS, **away).splitlines())
    assert ansible.parent == venv / "bin"
    assert data in profiles.parents
    assert data in playbooks.parents
    assert playbooks in Path(run(command, "fleet", "collection", **away).strip()).parents
    # Ansible looks for a collection beside the playbook that it is given, and not beside one that is imported.
    (elsewhere / "own.yml").write_text(f"- import_playbook: {playbooks}/site.yml\n")
    run(ansible, "--syntax-check", "own.yml", **away)
    away["env"]["ANSIBLE_COLLECTIONS_SCAN_SYS_PATH"] = "false"
    run(ansible, "--syntax-check", playbooks / "site.yml", **away)


def test_wheel_holds_every_profile_and_playbook_and_no_tests(source, wheels):
    tracked = run("git", "ls-files", "profiles", "playbooks", ":!playbooks/roles", cwd=source).splitlines()
    packed = contents(wheels["checkout"])
    assert {f"rocmenv/data/{name}" for name in tracked} == {name for name in packed if name.startswith("rocmenv/data/")}
    tops = {"rocmenv", f"rocmenv-{__version__}.dist-info", "rocmenv-collections.pth"}
    assert {name.split("/")[0] for name in packed} == tops


def test_wheel_from_the_sdist_is_the_same(wheels):
    assert contents(wheels["sdist"]) == contents(wheels["checkout"])


def test_editable_install_reads_the_checkout(source, tmp_path):
    venv = tmp_path / "venv"
    run(UV, "venv", "--python", sys.executable, venv)
    run(UV, "pip", "install", "--python", venv, "--editable", source)
    check_installation(venv / "bin/rocmenv", venv, source, tmp_path)
    # Python 3.15 complains at each start of a line that leads nowhere.
    listed = [file.parent / line for file in venv.glob("lib/*/*/*rocmenv*.pth") for line in file.read_text().split()]
    assert {path.exists() for path in listed} == {True}


def test_uv_tool_install_from_a_git_url(source, tmp_path):
    clone = shutil.copytree(source, tmp_path / "clone")
    places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    run(UV, "tool", "install", "--python", sys.executable, f"git+{clone.as_uri()}", env=INSTALLER_ENVIRONMENT | places)
    shutil.rmtree(clone)
    check_installation(tmp_path / "bin/rocmenv", tmp_path / "tools/rocmenv", tmp_path / "tools", tmp_path)


def test_pipx_install_of_the_wheel_from_the_sdist(wheels, tmp_path):
    places = {f"PIPX_{name}": str(tmp_path / name.lower()) for name in ("HOME", "BIN_DIR", "MAN_DIR")}
    run(sys.executable, "-m", "pipx", "install", wheels["sdist"], env=INSTALLER_ENVIRONMENT | places)
    check_installation(tmp_path / "bin_dir/rocmenv", tmp_path / "home/venvs/rocmenv", tmp_path / "home", tmp_path)
