"""What the tests against the stand-in do with a throwaway host."""

from tests.lab.layers import DEBIAN_13
from tests.standins.debs import Deb

# The distribution's share of an AMD environment, so that each test fetches only the stand-in's.
BUILD_TOOLS = ("g++", "cmake", "make", "git", "libdrm-amdgpu1")
BUILD_TOOLS_13 = DEBIAN_13.derive("build-tools", *BUILD_TOOLS)
CARD = "--gpu gfx1030 --no-host --yes"


def pointed_at(standin, host, user="root", **variables):
    """A function that runs `rocmenv ARGUMENTS` on the host, against the stand-in."""
    variables = standin.variables(host) | variables
    return lambda arguments, **how: host.run(f"rocmenv {arguments}", env=variables, user=user, **how)


def apt_state(host):
    """All that an uninstall, or a failed install, must leave as it was."""
    files = host.run("find /etc/apt -type f -exec md5sum {} + | sort").stdout.splitlines()
    return {
        "packages": host.packages(),
        "sources": [line for line in files if "sources.list" in line],
        "other files": [line for line in files if "sources.list" not in line],
        "alternatives": host.run("update-alternatives --get-selections").stdout,
        "opt": host.run("ls /opt").stdout if host.path("/opt").exists() else "",
    }


def install_by_hand(standin, host, directory, *packages, check=True):
    """Adds a repository as amdgpu-install does, with a binary key under AMD's name for it, and installs from it."""
    host.run("mkdir -p /etc/apt/keyrings")
    host.path("/etc/apt/keyrings/rocm.gpg").write_bytes(standin.keys["radeon"].binary)
    entry = (
        f"deb [arch=amd64 signed-by=/etc/apt/keyrings/rocm.gpg] {standin.url}/repo.radeon.com/{directory} noble main"
    )
    host.write(f"/etc/apt/sources.list.d/{directory.replace('/', '-')}.list", f"{entry}\n")
    if packages:
        # The lab shares downloads between hosts, and these must not outlive their stand-in.
        host.run("apt-get update; mkdir -p /tmp/debs/partial")
        options = ["--yes", "--no-install-recommends", "-o", "Dir::Cache::archives=/tmp/debs"]
        host.run(["apt-get", "install", *options, *packages], env={"DEBIAN_FRONTEND": "noninteractive"}, check=check)


def _add_two_kernels(host):
    names = host.run(["apt-cache", "search", "--names-only", r"^linux-headers-6\.12\.[0-9]+\+deb13-amd64$"]).stdout
    releases = [line.split()[0].removeprefix("linux-headers-") for line in names.splitlines()]
    for release in sorted(releases, key=lambda each: int(each.split(".")[2].partition("+")[0]))[-2:]:
        version = host.run(f"apt-cache show linux-headers-{release} | sed -n 's/^Version: //p'").stdout.split()[0]
        files = {f"/boot/vmlinuz-{release}": "", f"/usr/lib/modules/{release}/modules.order": ""}
        host.path("/tmp/kernel.deb").write_bytes(Deb(f"linux-image-{release}", version, files=files).build())
        host.run("dpkg --install /tmp/kernel.deb; rm /tmp/kernel.deb; apt-mark hold 'linux-image-6*'")
        host.install(f"linux-headers-{release}")


KERNELS = BUILD_TOOLS_13.derive("dkms", "dkms", setup=_add_two_kernels)


def kernels(host):
    releases = host.run("ls /lib/modules | sort -V").stdout.split()
    assert len(releases) == 2
    return releases
