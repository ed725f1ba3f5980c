"""AMD's out-of-tree driver: real dkms and Debian's kernel headers, with a module that does nothing.

The kernels are empty files under real names, which is all that dkms and rocmenv look at.
"""

import json

import pytest

from tests.lab.amd import KERNELS, apt_state, install_by_hand, kernels, pointed_at
from tests.standins.server import StandIn

INSTALL = "install --gpu gfx1030 --host-only --yes --json"


@pytest.fixture
def host(lab):
    return lab(KERNELS)


def test_it_is_built_for_every_kernel_and_taken_away_again(host):
    with StandIn() as amd:
        rocmenv, before = pointed_at(amd, host), apt_state(host)

        plan = json.loads(rocmenv(f"{INSTALL} --driver dkms").stdout)

        assert (plan["host"]["driver"], plan["host"]["reboot"]) == ("dkms", True)
        built = [line.split(", ") for line in host.run("dkms status").stdout.splitlines() if ": installed" in line]
        assert sorted(words[:2] for words in built) == [["amdgpu/7.1.9", release] for release in sorted(kernels(host))]
        assert "Candidate: (none)" in host.run("apt-cache policy amdgpu-core").stdout
        assert not json.loads(rocmenv(f"{INSTALL} --no-dkms").stdout)["changed"]

        rocmenv(f"{INSTALL} --driver in-tree")

    assert host.run("dkms status; find /lib/modules /lib/firmware/updates -name 'amdgpu*' || :").stdout == ""
    assert host.packages().keys() - before["packages"].keys() == {"firmware-amd-graphics"}
    assert "radeon" not in host.run("ls -R /etc/apt /etc/modprobe.d").stdout


@pytest.mark.parametrize("failing", [0, pytest.param(1, marks=pytest.mark.exhaustive)], ids=["older", "newest"])
def test_a_failed_build_is_taken_back(host, failing):
    release = kernels(host)[failing]
    with StandIn(driver_fails_on=[release]) as amd:
        before = apt_state(host)

        result = pointed_at(amd, host)(f"{INSTALL} --driver dkms", check=False)

    assert result.returncode == 1
    assert release in json.loads(result.stdout)["error"]["message"]
    assert apt_state(host) == before
    assert host.run("dpkg --audit; dkms status; find /lib/modules -name 'amdgpu*'").stdout == ""


def test_in_tree_mends_a_dpkg_that_somebody_elses_driver_broke(host):
    with StandIn(driver_fails_on=kernels(host)) as amd:
        install_by_hand(amd, host, "amdgpu/30.20.1/ubuntu", "amdgpu", check=False)
        assert "half-configured" in host.packages()["amdgpu-dkms"]

        plan = json.loads(pointed_at(amd, host)(f"{INSTALL} --driver in-tree").stdout)

    assert {"amdgpu-dkms", "amdgpu-dkms-firmware"} <= set(plan["host"]["remove"])
    assert not [name for name in host.packages() if name.startswith("amdgpu")]
    assert host.run("dpkg --audit; dkms status").stdout == ""
    assert "firmware-amd-graphics" in host.packages()


@pytest.mark.exhaustive
def test_a_rollback_undoes_it(host):
    with StandIn() as amd:
        rocmenv, before = pointed_at(amd, host), apt_state(host)
        rocmenv(f"{INSTALL} --driver dkms")

        rocmenv("rollback --yes")

    assert apt_state(host) == before
    assert host.run("dkms status").stdout == ""


@pytest.mark.exhaustive
def test_a_rollback_brings_it_back_with_its_source(host):
    with StandIn() as amd:
        rocmenv = pointed_at(amd, host)
        rocmenv(f"{INSTALL} --driver dkms")
        rocmenv(f"{INSTALL} --driver in-tree")

        rocmenv("rollback --yes")

    assert host.packages()["amdgpu-dkms"] == "1:7.1.9-1"
    assert ": installed" in host.run("dkms status").stdout
