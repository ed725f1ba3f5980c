"""`doctor --fix` on a machine that amdgpu-install left half-broken: real apt, dpkg and dkms, AMD's side a stand-in."""

import json

import pytest

from tests.lab.amd import KERNELS, apt_state, install_by_hand, kernels, pointed_at
from tests.standins.debs import Deb
from tests.standins.server import StandIn

BLACKLIST = "/etc/modprobe.d/local.conf"
BLACKLIST_TEXT = "blacklist pcspkr\r\nblacklist amdgpu\r\n"
STALE = "/var/lib/dkms/amdgpu/6.7.0-1756574.22.04"
SHELL_LINE = "export HSA_OVERRIDE_GFX_VERSION=\n"
# The kernels are empty files, so the real tool has nothing to pack.
INITRAMFS_TOOL = '#!/bin/sh\necho "$@" $(grep -rc "^blacklist amdgpu" /etc/modprobe.d | grep -v :0) >> /tmp/rebuilt\n'


def findings(rocmenv, arguments=""):
    return {each["id"] for each in json.loads(rocmenv(f"doctor --json {arguments}", check=False).stdout)["findings"]}


def test_a_half_broken_machine_is_mended_and_that_is_undone(lab):
    host = lab(KERNELS)
    with StandIn(driver_fails_on=kernels(host)) as amd:
        rocmenv = pointed_at(amd, host)
        install_by_hand(amd, host, "rocm/apt/7.1.1")
        wanted = ("amdgpu", "libdrm-amdgpu-amdgpu1", "rocm-hip-runtime7.1.1")
        install_by_hand(amd, host, "amdgpu/30.20.1/ubuntu", *wanted, check=False)
        install_by_hand(amd, host, "amdgpu/7.1.1/ubuntu")
        host.run(f"mkdir -p {STALE} && ln -s /usr/src/gone {STALE}/source")
        host.path(BLACKLIST).write_bytes(BLACKLIST_TEXT.encode())
        host.write("/root/.bashrc", SHELL_LINE)
        host.write("/usr/local/sbin/update-initramfs", INITRAMFS_TOOL, mode=0o755)
        before = apt_state(host)
        mendable = {
            "dkms-build-failed",
            "dpkg-unfinished",
            "dkms-stale-tree",
            "driver-load-blocked",
            "apt-source-broken",
        }
        assert findings(rocmenv) >= mendable

        assert rocmenv("doctor --fix", check=False).returncode == 3
        assert apt_state(host) == before
        done = json.loads(rocmenv("doctor --fix --yes --json").stdout)

        left = {finding["id"] for finding in done["findings"]}
        assert (left & mendable, "gfx-override-wrong" in left, done["host"]["reboot"]) == (set(), True, True)
        assert {"offer-rocm", "offer-graphics"} <= {note["id"] for note in done["notes"]}
        assert host.run("dpkg --audit; dkms status; find /lib/firmware/updates -type f || :").stdout == ""
        assert before["packages"].keys() - host.packages().keys() == {"amdgpu", "amdgpu-dkms", "amdgpu-dkms-firmware"}
        assert "Err" not in host.run("apt-get update").stdout
        assert host.read("/tmp/rebuilt").splitlines()[-1] == f"-u -k {kernels(host)[-1]}"
        assert host.read("/root/.bashrc") == SHELL_LINE
        assert not json.loads(rocmenv("doctor --fix --yes --json", check=False).stdout)["changed"]

        mended = apt_state(host)
        rocmenv("doctor --fix --remove rocm,graphics --yes", check=False)
        assert not [name for name in host.packages() if "rocm" in name or "hsa" in name or name == "amdgpu-core"]
        assert "radeon" not in host.run("cat /etc/apt/sources.list.d/*").stdout
        host.run("apt-get update")

        rocmenv("rollback --yes")
        assert apt_state(host) == mended
        rocmenv("rollback --yes")

    assert apt_state(host)["sources"] == before["sources"]
    assert host.path(BLACKLIST).read_bytes() == BLACKLIST_TEXT.encode()
    assert host.run(f"readlink {STALE}/source; dpkg --audit").stdout == "/usr/src/gone\n"


@pytest.mark.exhaustive
def test_a_dpkg_that_was_killed_while_unpacking_is_finished(lab):
    host = lab(KERNELS)
    host.run("cd /tmp && apt-get download hello && dpkg --unpack hello*.deb && rm /usr/bin/hello")
    record = host.run("dpkg --status hello").stdout.replace("ok unpacked", "reinstreq half-installed")
    host.write("/var/lib/dpkg/updates/0000", record)
    assert "interrupted" in host.run("apt-get install --yes make", check=False).stderr

    host.run("rocmenv doctor --fix --yes")

    assert host.run("dpkg --audit; hello").stdout == "Hello, world!\n"
    assert "finished" in host.run("rocmenv history").stdout
    host.run("rocmenv rollback --yes; hello")


@pytest.mark.exhaustive
def test_a_kernel_that_the_driver_held_up_is_finished(lab):
    host = lab(KERNELS)
    old, new = kernels(host)
    with StandIn(driver_fails_on=[new]) as amd:
        host.run(f"mv /lib/modules/{new} /root/")
        install_by_hand(amd, host, "amdgpu/30.20.1/ubuntu", "amdgpu-dkms")
        host.run(f"mv /root/{new} /lib/modules/")
        update = Deb("linux-update", "1", scripts={"postinst": f"dkms autoinstall -k {new}"})
        host.path("/tmp/update.deb").write_bytes(update.build())
        assert host.run("dpkg --install /tmp/update.deb", check=False).returncode
        assert old in host.run("dkms status").stdout

        pointed_at(amd, host)("doctor --fix --yes")

    assert host.run("dpkg --audit; dkms status").stdout == ""
    assert "linux-update" in host.packages()
    assert "radeon" not in host.run("cat /etc/apt/sources.list.d/*").stdout


@pytest.mark.exhaustive
def test_a_working_driver_goes_on_request_and_comes_back_offline(lab):
    host = lab(KERNELS)
    with StandIn() as amd:
        install_by_hand(amd, host, "amdgpu/30.20.1/ubuntu", "amdgpu")
        before, rocmenv = apt_state(host), pointed_at(amd, host)
        rocmenv("doctor --fix --remove driver --yes")
    assert host.run("dkms status").stdout == ""

    rocmenv("rollback --yes")

    assert apt_state(host) == before
    assert "installed" in host.run("dkms status").stdout
