"""The command line for a container. The lab runs it in real engines."""

import os
import socket

import pytest

from rocmenv.environments import store
from rocmenv.environments.container.command import missing_images, wrap
from rocmenv.errors import RocmenvError
from rocmenv.provision import images
from tests.environments import world

IMAGE = "localhost/rocmenv/0/trixie:1"


@pytest.fixture
def environ(tmp_path, monkeypatch):
    for engine in ("podman", "docker"):
        world.write(tmp_path / "bin" / engine, f"#!/bin/sh\necho {IMAGE}\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/docker.sock")
    monkeypatch.chdir(os.environ["HOME"])
    return {name: os.environ[name] for name in ("PATH", "HOME", "DOCKER_HOST")}


def record(engine="podman", image=IMAGE, scope="user"):
    details = {"engine": engine, "runtime": None, "image": image}
    return world.record("old", "/usr", kind="container", scope=scope, details=details)


def options(environ, *, variables=None, nodes=(), volumes=()):
    command = wrap(record(), ["true"], variables or {}, nodes, volumes, environ)
    return command[: command.index(IMAGE)]


def test_the_command_comes_last_and_untouched(environ):
    argv = ["echo", world.AWKWARD, "--rm", ""]
    assert wrap(record(), argv, {}, [], [], environ)[-4:] == argv


def test_secrets_pass_by_name_and_search_paths_not_at_all(environ):
    environ |= {"HF_TOKEN": "secret", "LD_PRELOAD": "/x", "PYTHONPATH": "/x", "CONDA_PREFIX": "/x", "CXX": "/x"}
    found = options(environ, variables={"PATH": "/opt/rocm-6.3.3/bin", "HSA_OVERRIDE_GFX_VERSION": "9.0.0"})
    assert {option for option in found if option.startswith("--env=") and option.count("=") == 1} == {
        "--env=HF_TOKEN",
        "--env=DOCKER_HOST",
    }
    assert "--env=HSA_OVERRIDE_GFX_VERSION=9.0.0" in found
    assert any(option.startswith("--env=PATH=/opt/rocm-6.3.3/bin:/usr/local/sbin:") for option in found)


def test_only_the_named_nodes_that_exist_go_in(environ, monkeypatch):
    monkeypatch.setattr("rocmenv.environments.container.command.KFD", "/dev/null")
    devices = [each for each in options(environ, nodes=["/dev/zero", "/dev/gone"]) if each.startswith("--device")]
    assert devices == ["--device=/dev/null", "--device=/dev/zero"]
    assert not [each for each in options(environ) if each.startswith("--device")]


@pytest.mark.parametrize(
    ("here", "mount", "inside"),
    [
        ("/", None, "/"),
        ("/etc/apt", "/etc/apt:/run/host/etc/apt", "/run/host/etc/apt"),
        ("/usr", "/usr:/run/host/usr", "/run/host/usr"),
        ("/var/log/apt", "/var/log:/var/log", "/var/log/apt"),
        ("/usr/src", "/usr/src:/usr/src", "/usr/src"),
    ],
)
def test_the_working_directory_never_hides_the_images_system(environ, monkeypatch, here, mount, inside):
    monkeypatch.chdir("/")
    always = set(options(environ))
    monkeypatch.chdir(here)
    assert set(options(environ)) - always == ({f"--volume={mount}", f"--workdir={inside}"} if mount else set())


@pytest.mark.parametrize(
    ("volume", "option"),
    [("/etc/apt", "/etc/apt:/etc/apt"), ("/etc/apt:ro", "/etc/apt:/etc/apt:ro"), ("/etc:/data/:rw", "/etc:/data")],
)
def test_volumes(environ, volume, option):
    assert f"--volume={option}" in options(environ, volumes=[volume])


@pytest.mark.parametrize("volume", ["", "/nowhere", "/etc:relative", "/etc:/", "/etc:/a:/b", ":/a", "/"])
def test_a_bad_volume_is_refused(environ, volume):
    with pytest.raises(RocmenvError, match="cannot mount"):
        options(environ, volumes=[volume])


def test_docker_counts_only_with_a_daemons_socket(environ, tmp_path, monkeypatch):
    with pytest.raises(RocmenvError, match="daemon is down"):
        wrap(record("docker"), ["true"], {}, [], [], environ)
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX) as daemon:
        daemon.bind("docker.sock")
        assert wrap(record("docker"), ["true"], {}, [], [], environ)[:2] == ["docker", "run"]


def test_an_engine_that_is_gone_is_named(environ):
    with pytest.raises(RocmenvError, match="podman, which is not installed"):
        options(environ | {"PATH": "/nowhere"})


def test_missing_images_are_those_that_the_engine_does_not_list(environ):
    assert missing_images([record(), record(image="gone:1"), world.record("host", "/usr")]) == ("gone:1",)


def test_images_count_as_there_while_their_engine_does_not_answer(environ, tmp_path):
    world.write(tmp_path / "bin/podman", "#!/bin/sh\nexit 125\n")
    assert missing_images([record()]) == ()
    (tmp_path / "bin/podman").unlink()
    assert missing_images([record()]) == (IMAGE,)


def test_storage_apart_is_used_once_it_exists(environ):
    images = os.path.join(store.store_directory(store.scopes()[0]), "images")
    assert f"--root={images}" not in options(environ)
    os.makedirs(images)
    assert f"--root={images}" in options(environ)


@pytest.mark.parametrize("pointer", ["See 'docker run --help'.", "\nRun 'docker run --help' for more information"])
def test_dockers_reason_is_told_and_not_its_pointer_to_help(pointer):
    error = images._failure(["docker", "run"], f"docker: Error response from daemon: no room\n{pointer}\n")
    assert error.message.endswith("no room")
