"""Virtual environments that the real uv and venv made, and what later happens to them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import uv

from rocmenv.environments.store import store_directory
from rocmenv.environments.venvs import LOST, MOVED, set_aside_as, venv_fault

SERIES = "{}.{}".format(*sys.version_info)
MAKERS = {
    "uv": [uv.find_uv_bin(), "venv", "--quiet", "--no-project", f"--python={sys.executable}"],
    "venv": [sys.executable, "-m", "venv", "--without-pip"],
}


def record_of(venv):
    fields = {"name": "it", "release": "10.1.0", "kind": "venv", "scope": "user", "external": False}
    return fields | {"prefix": f"{venv}/rocm", "variables": {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin"}}


@pytest.fixture(params=MAKERS)
def venv(request):
    path = Path(store_directory("user"), "venvs/it-10.1.0")
    subprocess.run([*MAKERS[request.param], path], check=True)
    (path / "rocm").mkdir()
    assert venv_fault(record_of(path)) is None
    return path


def test_a_python_that_is_gone_or_another(venv, tmp_path):
    (venv / "bin/python").unlink()
    (venv / "bin/python").symlink_to(tmp_path / "python3.99")
    assert venv_fault(record_of(venv)).endswith(f"Python {SERIES}, which is gone")
    (tmp_path / "python3.99").touch()
    # An install with the new Python makes this, and mends nothing.
    (venv / "lib/python3.99/site-packages").mkdir(parents=True)
    assert venv_fault(record_of(venv)).endswith(f"Python {SERIES}, and Python is now 3.99")


def test_a_home_has_moved_unless_a_link_leads_to_it(venv, tmp_path, monkeypatch):
    home = Path(os.environ["ROCMENV_HOME"])
    monkeypatch.setenv("ROCMENV_HOME", str(home.rename(tmp_path / "new")))
    assert venv_fault(record_of(venv)) == MOVED
    home.symlink_to(tmp_path / "new")
    assert venv_fault(record_of(venv)) is None


def test_one_that_is_lost_or_half_rebuilt(venv, tmp_path):
    (venv / "pyvenv.cfg").write_bytes(b"\xff")
    assert "pyvenv.cfg" in venv_fault(record_of(venv))
    venv.rename(set_aside_as(str(venv)))
    assert "not finished" in venv_fault(record_of(venv))
    os.rename(set_aside_as(str(venv)), tmp_path / "elsewhere")
    assert venv_fault(record_of(venv)) == LOST


def test_a_workload_without_python_moves_too():
    record = record_of("") | {"prefix": "", "variables": {"PATH": "/old/workloads/it-10.1.0-venv/ollama-1/bin"}}
    assert venv_fault(record) == MOVED
    assert venv_fault(record | {"kind": "container"}) is None
