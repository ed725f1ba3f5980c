"""Systems that the profiles do not know, appliances, and images that another machine will boot."""

import json
import shutil

import pytest
import uv

from tests.lab import images, journey, outside
from tests.lab.amd import pointed_at
from tests.lab.host import SOURCE, VENV
from tests.lab.layers import DEBIAN_12_PODMAN, DEBIAN_13, DEBIAN_13_PODMAN
from tests.lab.runtimes import verdict
from tests.lab.simulated.cards import plug
from tests.standins.server import StandIn

KALI = 'PRETTY_NAME="Kali GNU/Linux Rolling"\nVERSION_CODENAME=kali-rolling\nID=kali\nID_LIKE=debian\n'


def as_kali(host):
    host.write("/etc/os-release", KALI)
    host.write("/etc/debian_version", "kali-rolling\n")
    return host


def errors(host):
    findings = json.loads(host.run("rocmenv doctor --json", check=False).stdout)["findings"]
    return {each["id"] for each in findings if each["severity"] == "error"}


@pytest.mark.exhaustive
def test_an_unknown_relative_gets_a_venv(lab):
    host = as_kali(lab(DEBIAN_13))
    with StandIn() as amd:
        rocmenv = pointed_at(amd, host)
        rocmenv("install --gpu gfx1030 --no-host --yes")
        assert [each["kind"] for each in images.environments(host, "root").values()] == ["venv"]
        assert "10.1" in rocmenv("run -- rocminfo").stdout
        assert "Nothing to do" in rocmenv("install --gpu gfx1030 --no-host --yes").stderr
        assert errors(host) == set()
        rocmenv("uninstall gfx1030 --yes")
    assert images.environments(host, "root") == {}


@pytest.mark.exhaustive
def test_an_unknown_relative_gets_a_container(lab):
    host = as_kali(lab(DEBIAN_13_PODMAN))
    before = host.packages()
    plug(host, "gfx1030")
    host.run("rocmenv install --channel distro --usecase runtime --yes")
    assert [each["kind"] for each in images.environments(host, "root").values()] == ["container"]
    assert images.gpus_listed(host, user="root") == ["gfx1030"]
    assert [rung["id"] for rung in verdict(host)["rungs"] if rung["status"] == "failed"] == []
    assert errors(host) == set()
    host.run("rocmenv uninstall --all --yes")
    assert images.image_names(host, user="root") == set()
    assert host.packages() == before


def as_appliance(host):
    """TrueNAS takes the permission to run from the real programs, and puts links to a refusal ahead of them."""
    host.write("/usr/local/bin/refusal", '#!/bin/sh\necho "${0##*/}" >>/tmp/started; exit 1\n', mode=0o755)
    host.write("/tmp/started", "", mode=0o666)
    host.run(
        "for tool in /usr/bin/apt* /usr/bin/dpkg; do chmod -x $tool; ln -s refusal /usr/local/bin/${tool##*/}; done"
    )
    return host


@pytest.mark.exhaustive
def test_an_appliance_builds_an_image_on_a_base_that_it_has(lab):
    host = lab(DEBIAN_12_PODMAN)
    images.install(host, *images.RX_580, user="root")
    as_appliance(host).run(["rocmenv", "install", *images.RX_580, "--package", "hello", "--yes"])
    assert images.inside(host, "hello", user="root").stdout == "Hello, world!\n"
    assert set(host.read("/tmp/started").split()) <= {"apt-config"}


@pytest.mark.exhaustive
def test_on_an_appliance_the_launcher_names_a_way_to_get_pip_that_works(lab):
    host = as_appliance(lab(DEBIAN_13, rocmenv=False))
    host.copy_checkout("/opt/clone")
    shutil.copy(uv.find_uv_bin(), host.path("/usr/local/bin/uv"))
    refused = host.run("/opt/clone/bin/rocmenv --version", check=False)
    host.run(refused.stderr.split("`")[1], env={"SSL_CERT_FILE": outside.TRUST_STORE})
    assert host.run("/opt/clone/bin/rocmenv --version").stdout.startswith("rocmenv ")


def test_an_appliance_gets_a_venv_and_is_asked_for_no_package(lab):
    host = as_appliance(lab(DEBIAN_13))
    with StandIn() as amd:
        rocmenv = pointed_at(amd, host)
        done = rocmenv("install --gpu gfx1030 --yes")
        assert "apt is disabled on this system" in " ".join(done.stdout.split())
        assert "10.1" in rocmenv("run -- rocminfo").stdout
        assert rocmenv("install --gpu gfx1030 --kind system --name other --yes", check=False).returncode == 3
        rocmenv("uninstall --all --yes")
    assert set(host.read("/tmp/started").split()) <= {"apt-config"}


@pytest.mark.exhaustive
def test_a_dockerfile_bakes_kernel_and_firmware_into_a_nodes_image(lab):
    host = lab(DEBIAN_12_PODMAN)
    host.run(
        """
        tar --one-file-system --exclude='*.deb' -C / -cf /var/tmp/root.tar . || [ $? = 1 ]  # An overlay's times move.
        podman import --quiet /var/tmp/root.tar localhost/base
        """
    )
    install = "rocmenv install --gpu gfx1100 --host-only --yes"
    host.write(
        "/var/tmp/node/Dockerfile",
        "FROM localhost/base\n"
        f"RUN {install} >/without 2>&1 && {install} --bootable >/with 2>&1 || {{ cat /with*; false; }}\n"
        f"RUN {install} --bootable --json >/again\n",
    )
    shares = [f"--volume={path}:{path}:ro" for path in (SOURCE, VENV)]
    options = ["--network=host", "--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096"]
    host.run(["podman", "build", *options, *shares, "--tag=node", "/var/tmp/node"])

    def look(script):
        return " ".join(host.run(["podman", "run", "--rm", *options, "node", "sh", "-ec", script]).stdout.split())

    assert "add --bootable" in look("cat /without")
    assert "reboot" not in look("cat /with")
    again = json.loads(look("cat /again"))
    assert (again["changed"], again["host"]["reboot"]) == (False, False)
    assert look("ls /boot/vmlinuz-*").startswith("/boot/vmlinuz-6.12.")
    look("test -s /boot/initrd.img-*; grep -q amdgpu.ko /lib/modules/*/modules.dep")
    look("ls /lib/firmware/amdgpu/gc_11_0_0_mes_2.bin")
    assert journey.ask(host, "detect")["next_kernel"] is None
