"""The compiled profiles stand in for the real ones only while nothing has changed."""

import os
import subprocess
import sys

import pytest

from rocmenv.catalog import compiled
from rocmenv.catalog.assemble import assemble
from rocmenv.catalog.load import load_catalog


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Returns how often the profiles have really been read, after one more load."""
    (tmp_path / "profiles/gpus").mkdir(parents=True)
    (tmp_path / "profiles/gpus/a.yaml").write_text("one")
    (tmp_path / "code").mkdir()
    monkeypatch.setattr(compiled, "shipped_path", lambda name: str(tmp_path / name))
    monkeypatch.setattr(compiled, "CODE", str(tmp_path / "code"))
    monkeypatch.setattr(compiled, "FILE", str(tmp_path / "code/__pycache__/kept"))
    readings = []
    return lambda: compiled.compiled(lambda: readings.append(1) or len(readings))


def test_they_equal_the_real_ones():
    assert compiled.compiled(load_catalog) == assemble(None, ())


@pytest.mark.parametrize("name", ["profiles/gpus/a.yaml", "profiles/new.yaml", "code/model.py"])
def test_a_changed_file_is_noticed(load, tmp_path, name):
    assert (load(), load()) == (1, 1)
    (tmp_path / name).write_text("other")
    assert (load(), load()) == (2, 2)


@pytest.mark.parametrize("size", [0, 4, 10])
def test_a_cut_file_is_made_again(load, size):
    load()
    os.truncate(compiled.FILE, size)
    assert (load(), load()) == (2, 2)


def test_nothing_is_written_in_anothers_checkout(load, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert (load(), load()) == (1, 2)
    assert not list((tmp_path / "code").iterdir())


def test_detect_then_imports_neither_yaml_nor_what_starts_programs():
    def imports(*arguments):
        command = [sys.executable, "-X", "importtime", *arguments]
        return set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())

    load_catalog()
    # msgspec needs uuid, which on Python 3.10 imports subprocess.
    imported = imports("-m", "rocmenv", "detect") - imports("-c", "import uuid")
    assert "rocmenv.machine.host" in imported
    assert not imported & {"yaml", "subprocess", "logging", "rocmenv.machine.stores", "rocmenv.formats.lock"}
