"""Which daemon the caller's Docker leads to, and whether it can serve."""

import hashlib
import json

import pytest

from rocmenv.environments.container import docker
from rocmenv.machine import probe
from tests.environments import world

DESKTOP = "unix:///home/ada/.docker/desktop/docker.sock"


def with_contexts(home, current, **addresses):
    world.write(home / ".docker/config.json", json.dumps({"currentContext": current}))
    for name, address in addresses.items():
        directory = home / ".docker/contexts/meta" / hashlib.sha256(name.encode()).hexdigest()
        world.write(directory / "meta.json", json.dumps({"Name": name, "Endpoints": {"docker": {"Host": address}}}))
    return {"HOME": str(home)}


@pytest.mark.parametrize(
    ("variables", "address"),
    [
        ({}, DESKTOP),
        ({"DOCKER_CONTEXT": "default"}, ""),
        ({"DOCKER_CONTEXT": "far"}, "ssh://far"),
        ({"DOCKER_CONTEXT": "far", "DOCKER_HOST": "unix:///own"}, "unix:///own"),
        ({"DOCKER_CONFIG": "/nowhere"}, ""),
    ],
)
def test_the_address_is_found_in_the_clients_order(tmp_path, variables, address):
    environ = with_contexts(tmp_path, "desktop", desktop=DESKTOP, far="ssh://far")
    assert docker.daemon_address(environ | variables) == address


@pytest.mark.parametrize("text", ["", "[]", "null", '{"currentContext": 1}', '{"currentContext": "\\ud800"}'])
def test_odd_settings_mean_the_default_daemon(tmp_path, text):
    environ = with_contexts(tmp_path, "desktop", desktop=DESKTOP)
    (tmp_path / ".docker/config.json").write_text(text)
    assert docker.daemon_address(environ) == ""


def test_only_a_context_on_this_machine_is_usable(tmp_path):
    socket = world.write(tmp_path / "docker.sock", "")
    desktop = world.write(tmp_path / ".docker/desktop/docker.sock", "")
    environ = with_contexts(tmp_path, "own", own=f"unix://{socket}", desktop=f"unix://{desktop}", far="tcp://a:b@far")
    usable = {name: docker.is_usable(environ | {"DOCKER_CONTEXT": name}) for name in ("own", "desktop", "far")}
    assert usable == {"own": True, "desktop": False, "far": False}
    assert "a:b" not in docker.why_elsewhere(environ | {"DOCKER_CONTEXT": "far"})


@pytest.mark.parametrize(
    ("root", "system", "named"),
    [
        ("/var/snap/docker/common/var-lib-docker", "Ubuntu Core 24", "snap"),
        ("/var/lib/docker", "Docker Desktop", "Docker Desktop"),
    ],
)
def test_an_unfit_daemon_is_refused_by_the_probe_and_by_the_step(
    module_util, tmp_path, monkeypatch, root, system, named
):
    filled = f"s|{{{{.DockerRootDir}}}}|{root}|; s|{{{{.OperatingSystem}}}}|{system}|"
    docker = world.write(tmp_path / "bin/docker", f"#!/bin/sh\necho \"${{2#--format=}}\" | /bin/sed '{filled}'\n")
    docker.chmod(0o755)
    monkeypatch.setenv("PATH", str(docker.parent))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{docker}")

    fields = probe.probe_fields()
    assert fields["engines"] == ()
    assert named in fields["docker_blocked"]
    engine = module_util("engine").Engine({"engine": ["docker"], "unavailable_as": "docker"}, str(tmp_path))
    with pytest.raises(module_util("step").StepError, match=named) as caught:
        engine.start(None)
    assert caught.value.fields["unavailable"] == "docker"
