"""A user's container on a lived-in machine under QEMU. The tests follow one machine in order."""

import pytest

from tests.lab import images
from tests.lab.images import RX_580, inside
from tests.lab.lived_in import DEBIAN_13_GUEST
from tests.lab.shell import USER
from tests.lab.virtual import VirtualMachine

pytestmark = pytest.mark.exhaustive

DOCKER = {"ROCMENV_ENGINE": "docker"}
CONTENTS = "cat /usr/share/rocmenv/packages"
# The caller's cgroup, then the container's and the caller's as the container sees them: from its own, as "/".
CGROUPS = "cat /proc/self/cgroup; rocmenv run --env pod -- cat /proc/self/cgroup /proc/$$/cgroup; exit"
SERVICE = f"""\
[Unit]
Wants=user@1000.service
After=user@1000.service

[Service]
Type=oneshot
RemainAfterExit=yes
User={USER}
MemoryMax=1G
ExecStart=/bin/sh /srv/cgroups
StandardOutput=file:/srv/served

[Install]
WantedBy=multi-user.target
"""


@pytest.fixture(scope="module")
def machine(module_lab):
    with VirtualMachine(module_lab(DEBIAN_13_GUEST)) as machine:
        machine.run("systemctl start docker")
        yield machine


def test_the_machine_is_as_described(machine):
    described = machine.run("docker info --format '{{.CgroupVersion}} {{.DriverStatus}} {{.SecurityOptions}}'").stdout
    assert described.startswith("2 ")
    assert "io.containerd.snapshotter" in described
    assert "apparmor" in described
    machine.run("systemctl is-active unattended-upgrades")
    assert "bubblewrap" not in machine.packages()


def test_a_users_podman_container_stays_in_the_callers_cgroup(machine):
    outer, *inner = machine.run(f"test -S $XDG_RUNTIME_DIR/bus; {CGROUPS}", user=USER).stdout.splitlines()
    assert "/session-" in outer
    assert inner == ["0::/", "0::/"]


def test_outside_a_login_the_remedy_is_named_and_works(machine):
    machine.run(f"loginctl disable-linger {USER}; systemctl stop user@1000 user-runtime-dir@1000")
    images.wait_for(machine, "test ! -d /run/user/1000")
    job = [
        "systemd-run",
        "--quiet",
        "--wait",
        "--pipe",
        f"--uid={USER}",
        "rocmenv",
        "run",
        "--env",
        "pod",
        "--",
        "true",
    ]
    refused = machine.run(job, check=False)
    machine.run(f"loginctl enable-linger {USER}; systemctl start user@1000")
    assert f"sudo loginctl enable-linger {USER}" in refused.stderr
    assert refused.returncode == 125
    machine.run(job)


def test_install_and_run_in_docker_while_unattended_upgrades_is_at_work(machine):
    machine.run("systemd-run --unit=upgrading unattended-upgrade")
    # In a container rocmenv leaves kernel and firmware alone, which have tests of their own.
    machine.run("touch /run/.containerenv")
    options = [*RX_580, "--rocm", "trixie", "--container", "--name", "dock", "--yes"]
    machine.run(["rocmenv", "install", *options], user=USER, env=DOCKER)
    machine.run("rm /run/.containerenv")
    shown = inside(machine, "id -un; cat /proc/self/attr/current; command -v rocminfo", "--env", "dock").stdout
    assert shown == f"{USER}\ndocker-default (enforce)\n/usr/bin/rocminfo\n"
    assert {"mmdebstrap", "bubblewrap"} & machine.packages().keys() == {"mmdebstrap"}


def test_export_and_import(machine):
    contents = inside(machine, CONTENTS, "--env", "dock").stdout
    machine.run("rocmenv export dock bundle && rocmenv uninstall dock --yes", user=USER)
    assert images.image_names(machine, "docker") == {"debian:trixie-slim"}
    machine.run("rocmenv import bundle --no-host --yes", user=USER, env=DOCKER)
    assert inside(machine, CONTENTS, "--env", "dock").stdout == contents


def test_after_a_reboot_both_run_and_so_does_a_service(machine):
    machine.write("/srv/cgroups", CGROUPS)
    machine.write("/etc/systemd/system/served.service", SERVICE)
    machine.run(f"systemctl enable served; loginctl disable-linger {USER}")
    machine.run(["reboot"], check=False)
    machine.await_boot()
    machine.run("systemctl start docker served")
    assert machine.read("/srv/served").split() == ["0::/system.slice/served.service", "0::/", "0::/"]
    for name in ("dock", "pod"):
        assert inside(machine, "id -un", "--env", name).stdout == f"{USER}\n"
