"""What the modules ask of a container engine and its registry."""

import os
import resource
from pathlib import Path
from unittest import mock

import pytest

from rocmenv.environments import store
from rocmenv.environments.container import command as container
from rocmenv.environments.container import podman
from rocmenv.planning.host.engines import STORAGE_OWNER
from tests.environments import world


@pytest.mark.parametrize("infinity", [-1, 2**64 - 1], ids=["python-3.14", "python-3.15"])
def test_podman_gets_no_limit_as_minus_one(module_util, monkeypatch, tmp_path, infinity):
    monkeypatch.setattr(resource, "RLIM_INFINITY", infinity)
    monkeypatch.setattr(resource, "getrlimit", lambda _: (1024, infinity))

    command = module_util("engine").Engine({"engine": ["podman"]}, str(tmp_path)).run_command()

    assert "--ulimit=nofile=1024:-1" in command


@pytest.mark.parametrize(
    ("own", "given"),
    [((96345, 96345), "32768:32768"), ((1024, resource.RLIM_INFINITY), "1024:32768"), ((100, 200), "100:200")],
)
def test_podman_gets_no_more_processes_than_can_exist(module_util, monkeypatch, tmp_path, own, given):
    engine = module_util("engine")
    (tmp_path / "pid_max").write_text("32768\n")
    monkeypatch.setattr(resource, "getrlimit", lambda _: own)
    for module in (module_util("podman"), podman):
        monkeypatch.setattr(module, "PID_MAX", str(tmp_path / "pid_max"))

    assert f"--ulimit=nproc={given}" in engine.Engine({"engine": ["podman"]}, str(tmp_path)).run_command()
    assert f"--ulimit=nproc={given}" in container.run_command({"engine": "podman"})


@pytest.mark.parametrize(
    ("image", "asked"),
    [
        ("https://docker.io/library/debian:trixie-slim", "https://registry-1.docker.io/v2/"),
        ("http://127.0.0.1:5000/docker.io/library/debian:trixie-slim", "http://127.0.0.1:5000/v2/"),
    ],
)
def test_a_registry_is_asked_where_the_engine_would_pull(module_util, monkeypatch, image, asked):
    base, answers = module_util("base_image"), mock.Mock(return_value=False)
    monkeypatch.setattr(base, "_registry_answers", answers)
    engine = mock.Mock(**{"succeeds.return_value": False})

    assert base._pull(engine, {"image": image, "digest": None}, "") is None
    answers.assert_called_once_with(asked)


@pytest.mark.parametrize(
    ("version", "written"), [("3.4.4", False), ("4.3.1", True), ("4.5.1", True), ("4.9.3", False), ("5.4.2", False)]
)
def test_only_a_podman_that_would_take_vfs_gets_the_setting(module_util, monkeypatch, tmp_path, version, written):
    world.write(tmp_path / "bin/podman", f"#!/bin/sh\necho podman version {version}\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    journal, setting = mock.Mock(data={"files": {}}), podman.overlay_setting()

    module_util("podman_storage").prefer_overlay(journal)

    assert os.path.exists(setting) == written
    assert journal.data["files"] == ({setting: [STORAGE_OWNER]} if written else {})


def test_a_setting_that_was_edited_stays(module_util, monkeypatch):
    storage, setting = module_util("podman_storage"), podman.overlay_setting()
    world.write(Path(setting), f"{storage.SETTING}events_logger = 'file'\n")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    journal = mock.Mock(data={"files": {setting: [STORAGE_OWNER]}})

    assert storage.remove_setting(journal) == (False, [f"keeping {setting}: it was changed after rocmenv wrote it"])
    assert os.path.exists(setting)
    assert journal.data["files"] == {}


def test_a_run_gets_the_workarounds_that_the_test_run_saved(module_util):
    directory = store.store_directory(store.scopes()[0])
    os.makedirs(directory)
    module_util("podman").save_workarounds(directory, ["--ulimit=host", "--cgroup-manager=cgroupfs"])

    command = container.run_command({"engine": "podman"})

    assert [option for option in command if option.startswith("--ulimit")] == ["--ulimit=host"]
    assert "--cgroup-manager=cgroupfs" in command
