"""Docker with the containerd image store, which is the default from Docker 29. The tests follow one host in order."""

import pytest

from tests.lab import images, journey
from tests.lab.images import RX_580, inside, install
from tests.lab.lived_in import DEBIAN_13_LIVED_IN, docker_on_containerd
from tests.lab.shell import USER

pytestmark = pytest.mark.exhaustive

DOCKER = {"ROCMENV_ENGINE": "docker"}
CONTENTS = "cat /usr/share/rocmenv/packages"
DESKTOP = f"unix:///home/{USER}/.docker/desktop/docker.sock"


@pytest.fixture(scope="module")
def host(module_lab):
    host = module_lab(DEBIAN_13_LIVED_IN)
    with docker_on_containerd(host):
        install(host, *RX_580, env=DOCKER)
        yield host


def test_the_list_gives_the_unpacked_size(host):
    files_mb = int(inside(host, "du --summarize --one-file-system --block-size=MB / 2>&- || :").stdout.split("MB")[0])
    words = host.run("rocmenv list", user=USER).stdout.split()
    assert int(words[words.index("MB") - 1]) == pytest.approx(files_mb, rel=0.1)


def test_its_bundle_loads_in_both_engines_and_its_oci_archive_in_podman(host):
    contents = inside(host, CONTENTS).stdout
    host.run("rocmenv export gfx803 bundle; rocmenv export gfx803 oci.tar --format oci", user=USER)
    host.run("rocmenv uninstall gfx803 --yes", user=USER)
    assert images.image_names(host, "docker") == {"debian:trixie-slim"}
    for engine in ("docker", "podman"):
        host.run(f"rocmenv import bundle --name {engine} --no-host --yes", user=USER, env={"ROCMENV_ENGINE": engine})
        assert inside(host, CONTENTS, "--env", engine).stdout == contents
    run = "podman run --rm --network=host --ulimit=nofile=1024:1024 --ulimit=nproc=1024:1024"
    assert host.run(f"{run} oci-archive:oci.tar {CONTENTS}", user=USER).stdout == contents


def test_a_context_that_leads_to_docker_desktop_is_named_before_anything_is_built(host):
    host.run(
        f"docker context create desktop-linux --docker host={DESKTOP}; docker context use desktop-linux", user=USER
    )
    refused = inside(host, "true", "--env", "docker", check=False)
    assert (refused.returncode, "Docker Desktop" in refused.stderr) == (125, True)
    assert "export DOCKER_CONTEXT=default" in refused.stderr
    inside(host, "true", "--env", "docker", env={"DOCKER_CONTEXT": "default"})
    arguments = ["install", *RX_580, "--rocm", "trixie", "--container", "--name", "new", "--no-host", "--yes"]
    assert "Docker Desktop" in journey.ask(host, *arguments, user=USER, env=DOCKER, check=False)["error"]["message"]
    host.run("docker context use default", user=USER)


def test_the_tree_of_a_machine_wide_one_is_counted_as_a_copy(host):
    plan = journey.ask(host, "install", *RX_580, "--name", "shared", "--no-host", "--yes", env=DOCKER)
    (unpack,) = (step for step in plan["steps"] if step["role"] == "unpack_image")
    assert unpack["size"]["disk_mb"] > 200
    assert inside(host, "id -un", "--env", "shared").stdout == f"{USER}\n"
