"""The stages of a machine's life: rocmenv installs on Debian 12, the owner makes changes, and upgrades to Debian 13."""

from tests.lab.amd import pointed_at
from tests.lab.bootable import GRUB_PROBE, kernels, pretend_booted
from tests.lab.host import VENV
from tests.lab.layers import DEBIAN_13
from tests.lab.shell import USER

CARD = "--gpu gfx1100"
# Debian 12's own ROCm has no code for gfx1100. It is the one that the upgrade replaces, so it gets another target.
INSTALLS = {
    "system": ("root", "--gpu gfx1030 --channel distro --kind system --no-host"),
    "container": ("root", f"{CARD} --channel distro --kind container"),
    "venv": (USER, f"{CARD} --kind venv --no-host"),
}
CONFFILE, EDIT = "/etc/containers/registries.conf", 'unqualified-search-registries = ["registry.example"]'
HELD = "conmon"
# The first recommends the second, which came with rocminfo.
LATER_SOFTWARE, RECOMMENDED = "lshw", "pci.ids"
ADDED_WHEEL = "six"
NEXT_VENV = "/srv/rocmenv-venv-next"


def host_options():
    """rocmenv's own dependencies are built for one Python, so the host carries those for the next as well."""
    return {"share": {NEXT_VENV: DEBIAN_13.venv()}}


def install_everything(host, amd):
    # As Debian's installer leaves it.
    host.run("sed -i 's/ main$/ main non-free-firmware/' /etc/apt/sources.list; apt-get update")
    pretend_booted(host, kernels(host)[0])
    pointed_at(amd, host)(f"install {CARD} --host-only --yes")
    pretend_booted(host, kernels(host)[-1])
    for name, (user, options) in INSTALLS.items():
        pointed_at(amd, host, user)(f"install {options} --usecase runtime --name {name} --yes")


def make_own_changes(host):
    host.run(["sh", "-c", f'echo "$1" >>{CONFFILE}', "sh", EDIT])
    host.run(["apt-mark", "hold", HELD])
    host.install(LATER_SOFTWARE)
    host.run(f"rocmenv run --env venv -- {VENV}/bin/uv pip install {ADDED_WHEEL}", user=USER)


def upgrade_to_debian_13(host):
    """As the release notes have it. The owner edits their own sources, and knows nothing of ours."""
    # dpkg cannot replace a file that is mounted over.
    host.run("while mountpoint --quiet /usr/sbin/grub-probe; do umount /usr/sbin/grub-probe; done")
    host.run("dpkg-divert --local --rename /usr/sbin/grub-probe")
    host.write("/usr/sbin/grub-probe", GRUB_PROBE, mode=0o755)
    full_upgrade(host)


def full_upgrade(host):
    host.run(
        """
        sed -i s/bookworm/trixie/ /etc/apt/sources.list
        apt-get update
        apt-get --yes --no-install-recommends -o Dpkg::Options::=--force-confold full-upgrade
        """,
        env={"DEBIAN_FRONTEND": "noninteractive"},
    )


def reinstall_rocmenv(host):
    host.run(["mount", "--bind", NEXT_VENV, VENV])


def boot_debian_13(host):
    """Gives the release of Debian 13's kernel."""
    reinstall_rocmenv(host)
    needed = host.run(["dpkg-query", "--show", "--showformat=${Depends}", "linux-image-amd64"]).stdout
    release = needed.split()[0].removeprefix("linux-image-")
    pretend_booted(host, release)
    # A kernel's own hook leaves this out where it sees a container.
    host.run("update-grub")
    return release
