"""Real apt against a stand-in for Ubuntu's kernel packages, with their names and dependencies and no kernel inside."""

import pytest

from tests.lab.layers import DEBIAN_13
from tests.standins.archives import Archives
from tests.standins.debs import Deb

GA, LAST_HWE, HWE = "5.15.0-160-generic", "6.8.0-85-generic", "6.8.0-90-generic"
JAMMY = 'PRETTY_NAME="Ubuntu 22.04.5 LTS"\nID=ubuntu\nVERSION_CODENAME=jammy\n'
INSTALL = "rocmenv install --gpu gfx1030 --host-only --yes"
AMDGPU = "kernel/drivers/gpu/drm/amd/amdgpu/amdgpu.ko"


def depmod(release):
    script = f"cd /lib/modules/{release} 2>/dev/null || exit 0; find * -name '*.ko' -printf '%p:\\n' >modules.dep"
    return {"postinst": script, "postrm": script}


def kernel(release):
    tree = f"/usr/lib/modules/{release}"
    files = {f"/boot/{name}-{release}": "-" for name in ("vmlinuz", "initrd.img")} | {f"{tree}/kernel/fs/ext4.ko": ""}
    image = Deb(f"linux-image-{release}", release[:-8], files=files, scripts=depmod(release))
    extra = Deb(f"linux-modules-extra-{release}", "1", [image.name], {f"{tree}/{AMDGPU}": ""}, depmod(release))
    # NVIDIA's module is linked as its package is installed, so dpkg does not list it.
    linked = {"postinst": f"touch {tree}/kernel/nvidia-535/nvidia.ko\n{depmod(release)['postinst']}"}
    nvidia = Deb(
        f"linux-modules-nvidia-535-{release}", "1", [image.name], {f"{tree}/kernel/nvidia-535/sig": ""}, linked
    )
    return [image, extra, nvidia]


def archive(*, nvidia_reaches=HWE):
    return Archives(
        ubuntu=[
            *(deb for release in (GA, LAST_HWE, HWE) for deb in kernel(release)),
            Deb("linux-generic", "1", [f"linux-modules-extra-{GA}"]),
            Deb("linux-image-virtual-hwe-22.04", "1", [f"linux-image-{HWE}"]),
            Deb("linux-generic-hwe-22.04", "1", [f"linux-modules-extra-{HWE}"]),
            Deb("linux-modules-nvidia-535-generic", "1", [f"linux-modules-nvidia-535-{GA}"]),
            Deb("linux-modules-nvidia-535-generic-hwe-22.04", "1", [f"linux-modules-nvidia-535-{nvidia_reaches}"]),
            Deb("linux-firmware", "20220329.git681281e4-0ubuntu3.42"),
        ]
    )


def jammy(lab, archives, running, *packages):
    # The lab shares downloads between hosts, and these must not outlive their stand-in.
    host = lab(DEBIAN_13, shortcuts=False)
    archives.replace_sources(host)
    host.install("linux-firmware", *packages)
    host.write("/etc/os-release", JAMMY)
    host.write("/run/osrelease", f"{running}\n")
    host.run("mount --bind /run/osrelease /proc/sys/kernel/osrelease")
    return host


def test_nvidias_module_comes_along_to_the_hwe_kernel(lab):
    with archive() as archives:
        host = jammy(lab, archives, GA, "linux-generic", "linux-modules-nvidia-535-generic")
        host.run(INSTALL)
    assert {"kernel/nvidia-535/nvidia.ko:", f"{AMDGPU}:"} <= set(host.read(f"/lib/modules/{HWE}/modules.dep").split())


@pytest.mark.exhaustive
def test_a_kernel_is_refused_while_the_modules_metapackage_lags_behind(lab):
    with archive(nvidia_reaches=LAST_HWE) as archives:
        host = jammy(lab, archives, GA, "linux-generic", "linux-modules-nvidia-535-generic")
        before = host.packages()
        done = host.run(INSTALL, check=False)
    assert done.returncode == 3
    assert f"kernel {HWE} would lack a prebuilt module" in " ".join(done.stderr.split())
    assert host.packages() == before


@pytest.mark.exhaustive
def test_a_cloud_image_gets_the_rest_of_its_modules_and_can_be_rolled_back(lab):
    with archive() as archives:
        host = jammy(lab, archives, HWE, "linux-image-virtual-hwe-22.04")
        before = host.packages()
        host.run(INSTALL)
        assert host.packages().keys() - before.keys() == {f"linux-modules-extra-{HWE}", "linux-generic-hwe-22.04"}
        assert AMDGPU in host.read(f"/lib/modules/{HWE}/modules.dep")
        assert "Plan to" not in host.run(INSTALL).stdout
        host.run("rocmenv rollback --yes")
    assert before.keys() <= host.packages().keys() <= {*before, f"linux-modules-extra-{HWE}"}
