"""A Debian 13 as a workstation has it: systemd, AppArmor, unattended-upgrades, Docker and Podman, and no bubblewrap."""

import contextlib
import subprocess

from tests.lab import images, outside
from tests.lab.bootable import DEBIAN_13_BOOTABLE
from tests.lab.shell import USER

BASE = "docker.io/library/debian:trixie-slim"
# The bulk of the runtime use case, so that an emulated machine has less to unpack and compress.
IN_THE_BASE = "libamdhip64-5,python3,kmod,pciutils"
SOFTWARE = ("docker.io", "docker-cli", "podman", "crun", "uidmap", "apparmor", "unattended-upgrades")
SESSIONS = ("libpam-systemd", "dbus-user-session")


@contextlib.contextmanager
def docker_on_containerd(host):
    """Docker with the containerd image store, in a host that has no systemd to start the two."""
    # Snapshots cannot have an overlay beneath them.
    host.run("cp -a /var/lib/containerd /var/tmp/containerd; mount --bind /var/tmp/containerd /var/lib/containerd")
    command = "echo $$ >/run/containerd.pid; exec containerd"
    with host.start(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        try:
            images.wait_for(host, "test -S /run/containerd/containerd.sock")
            with images.docker_daemon(host):
                yield
        finally:
            host.run("kill $(cat /run/containerd.pid)")
    host.run("umount /var/lib/containerd")


def _move_in(host):
    host.write("/etc/docker/daemon.json", '{"features": {"containerd-snapshotter": true}}\n')
    host.write("/etc/sudoers.d/lab", f"{USER} ALL=(ALL) NOPASSWD: ALL\n", mode=0o440)
    # Under emulation a service may need longer to start than systemd allows.
    host.write("/etc/systemd/system.conf.d/lab.conf", "[Manager]\nDefaultTimeoutStartSec=20min\n")
    # AppArmor stays on, and Docker loads its own profile. Compiling the hundred others takes minutes at each boot.
    host.run(f"systemctl mask apparmor.service; usermod --append --groups docker {USER}; mkdir -p /var/lib/containerd")
    host.install("mmdebstrap")
    options = ["--variant=apt", f"--include={IN_THE_BASE}", "--aptopt=/etc/apt/apt.conf.d/90lab"]
    sources = [f"deb {outside.mirror('Debian')} trixie main"] if outside.mirror("Debian") else []
    host.run(["unshare", "--mount", "mmdebstrap", *options, "trixie", "/var/tmp/base.tar", *sources])
    with docker_on_containerd(host):
        host.run(["docker", "import", "/var/tmp/base.tar", BASE])
        host.run(["docker", "run", "--rm", "--network=host", BASE, "true"])
    host.run(
        """
        cp -a /var/tmp/containerd/. /var/lib/containerd
        rm -r /var/tmp/containerd /var/tmp/base.tar
        apt-get purge --yes mmdebstrap
        """
    )


def _use_podman(host):
    """Gives the user the environment `pod`, and spares each login the start of a user's systemd."""
    site = images.small_release(host) | {"ROCMENV_ENGINE": "podman"}
    images.install(host, *images.RX_580, "--name", "pod", env=site)
    host.write(f"/var/lib/systemd/linger/{USER}", "")
    host.run("systemctl mask user@0.service")


_INSTALLED = DEBIAN_13_BOOTABLE.derive("workstation", *SOFTWARE, *SESSIONS)
DEBIAN_13_LIVED_IN = _INSTALLED.derive("lived-in", setup=_move_in)
DEBIAN_13_GUEST = DEBIAN_13_LIVED_IN.derive("guest", setup=_use_podman)
