"""AMD's apt packages and wheels on throwaway hosts, from the stand-in. apt, dpkg, its verifiers and uv are real."""

import json

import pytest

from tests.lab.amd import BUILD_TOOLS_13, CARD, apt_state, install_by_hand, pointed_at
from tests.lab.layers import DEBIAN_12, DEBIAN_13
from tests.lab.shell import USER
from tests.standins.server import StandIn


@pytest.fixture
def amd():
    with StandIn() as standin:
        yield standin


def environments(rocmenv, **how):
    return {each["name"]: each for each in json.loads(rocmenv("list --json", **how).stdout)["environments"]}


def compiler(rocmenv, name, **how):
    """The version that answers, the tree that it is in, and ROCM_PATH."""
    _, version, _, tree, _, rocm_path = rocmenv(f"run --env {name} -- hipcc", **how).stdout.split()
    return version, tree, rocm_path


def test_a_newer_release_moves_neither_the_machines_compiler_nor_an_older_patch(lab, amd):
    host = lab(BUILD_TOOLS_13)
    rocmenv, before = pointed_at(amd, host), apt_state(host)

    rocmenv(f"install {CARD} --rocm 7.14.0 --name old")
    rocmenv(f"install {CARD} --name new")

    assert compiler(rocmenv, "new") == ("10.1.0", "/opt/rocm/core-10.1", "/opt/rocm/core-10.1")
    assert compiler(rocmenv, "old") == ("7.14.0", "/opt/rocm/core-7.14", "/opt/rocm/core-7.14")
    assert host.run("hipcc; /opt/rocm/bin/hipcc").stdout.count("7.14.0") == 2
    assert "amdrocm" not in host.run("apt-get --simulate upgrade").stdout

    rocmenv("uninstall old --yes")
    assert "10.1.0" in host.run("hipcc").stdout
    rocmenv("uninstall new --yes")
    assert apt_state(host) == before


def test_a_machine_that_amdgpu_install_set_up(lab, amd):
    host = lab(BUILD_TOOLS_13)
    install_by_hand(amd, host, "rocm/apt/7.1.1", "rocm-hip-runtime-dev7.1.1")
    install_by_hand(amd, host, "rocm/apt/7.2.4")
    rocmenv, before = pointed_at(amd, host), apt_state(host)

    assert compiler(rocmenv, "external-7.1.1") == ("7.1.1", "/opt/rocm-7.1.1", "/opt/rocm-7.1.1")
    assert rocmenv("uninstall external-7.1.1 --yes", check=False).returncode == 3
    clash = rocmenv(f"install {CARD} --rocm 10.1 --kind system", check=False)
    assert clash.returncode == 3
    assert "external-7.1.1" in clash.stderr

    rocmenv("install --gpu gfx1030 --no-host --usecase=hiplibsdk,lrt --no-dkms --rocmrelease=7.2.4 -y --name ours")
    assert apt_state(host)["sources"] == before["sources"]
    assert compiler(rocmenv, "ours") == ("7.2.4", "/opt/rocm-7.2.4", "/opt/rocm-7.2.4")
    assert host.run("hipcc; /opt/rocm/bin/hipcc").stdout.count("7.1.1") == 4
    # Debian's own rocminfo has the higher number.
    assert "Candidate: 1.0.0." in host.run("apt-cache policy rocminfo").stdout

    rocmenv("uninstall ours --yes")
    assert apt_state(host) == before


def test_wheels_need_no_root(lab, amd):
    host = lab(DEBIAN_13)
    host.run(["gpasswd", "--delete", USER, "sudo"])
    rocmenv, before = pointed_at(amd, host, user=USER), apt_state(host)

    first = rocmenv("install --gpu gfx1030 --yes")
    rocmenv("install --gpu gfx1030 --rocm 7.14 --name old --yes")

    assert "apt-get install g++" in first.stdout + first.stderr
    assert {each["kind"] for each in environments(rocmenv).values()} == {"venv"}
    for name, version in (("gfx1030", "10.1.0"), ("old", "7.14.1")):
        found, tree, rocm_path = compiler(rocmenv, name)
        assert (found, tree) == (version, host.run(["realpath", rocm_path]).stdout.strip())
    assert rocmenv("run -- python -c 'import rocm_sdk, sys; print(sys.prefix)'").stdout.endswith("gfx1030-10.1.0\n")
    assert {path.split("/")[-2] for path in amd.requests if "device" in path} == {"rocm-sdk-device-gfx1030"}

    rocmenv("uninstall old --yes")
    assert host.run("ls -A ~/.local/share/rocmenv/venvs", user=USER).stdout.split() == ["gfx1030-10.1.0"]
    assert not host.path(f"/home/{USER}/.cache/uv").exists()
    assert apt_state(host) == before


@pytest.mark.exhaustive
@pytest.mark.parametrize("release", ["6.3.3", "10.1"])
def test_debian_12_takes_both_lines(lab, amd, release):
    host = lab(DEBIAN_12)
    rocmenv, before = pointed_at(amd, host), apt_state(host)

    rocmenv(f"install {CARD} --rocm {release} --usecase runtime --name it")

    assert f"rocminfo {release}" in rocmenv("run -- rocminfo").stdout
    rocmenv("uninstall it --yes")
    assert apt_state(host) == before


@pytest.mark.exhaustive
def test_roots_wheels_serve_every_user_and_bring_the_headers(lab, amd):
    host = lab(DEBIAN_13)
    rocmenv = pointed_at(amd, host)

    rocmenv("install --gpu gfx1030 --kind venv --keep-kernel --yes")

    assert "g++" in host.packages()
    assert compiler(pointed_at(amd, host, user=USER), "gfx1030")[0] == "10.1.0"
    rocmenv("uninstall gfx1030 --yes")
    assert "g++" not in host.packages()
