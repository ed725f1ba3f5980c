"""What the playbooks' modules ask of a container engine and its registry."""

import resource
from unittest import mock

import pytest

from rocmenv.environments import container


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
    for module in (engine, container):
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
    base, answers = module_util("base"), mock.Mock(return_value=False)
    monkeypatch.setattr(base, "_answers", answers)
    engine = mock.Mock(**{"succeeds.return_value": False})

    assert base._pull(engine, {"image": image, "digest": None}, "") is None
    answers.assert_called_once_with(asked)
