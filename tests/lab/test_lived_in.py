"""A user's container on a lived-in machine under QEMU. The tests follow one machine in order."""

import pytest

from tests.lab import images, journey
from tests.lab.images import RX_580, inside, install
from tests.lab.lived_in import DEBIAN_13_LIVED_IN
from tests.lab.shell import USER
from tests.lab.virtual import VirtualMachine

pytestmark = pytest.mark.exhaustive

CONTENTS = "cat /usr/share/rocmenv/packages"
SERVICE = f"""\
[Unit]
Wants=user@1000.service
After=user@1000.service

[Service]
Type=oneshot
RemainAfterExit=yes
User={USER}
MemoryMax=1G
ExecStart=/usr/local/bin/rocmenv run --env pod -- sh -c 'cat /proc/self/cgroup >/home/{USER}/served'

[Install]
WantedBy=multi-user.target
"""


@pytest.fixture(scope="module")
def machine(module_lab):
    with VirtualMachine(module_lab(DEBIAN_13_LIVED_IN)) as machine:
        machine.run("systemctl start docker")
        yield machine


def test_the_machine_is_as_described(machine):
    described = machine.run("docker info --format '{{.CgroupVersion}} {{.DriverStatus}} {{.SecurityOptions}}'").stdout
    assert described.startswith("2 ")
    assert "io.containerd.snapshotter" in described
    assert "apparmor" in described
    machine.run("systemctl is-active unattended-upgrades")
    assert "bubblewrap" not in machine.packages()


def test_install_and_run_while_unattended_upgrades_is_at_work(machine):
    machine.run("systemd-run --unit=upgrading unattended-upgrade")
    install(machine, *RX_580, "--rocm", "trixie", "--container", env={"ROCMENV_ENGINE": "docker"})
    assert "mmdebstrap" in machine.packages()
    assert "bubblewrap" not in machine.packages()
    shown = inside(machine, "id -un; cat /proc/self/attr/current; rocminfo || true").stdout
    assert shown.startswith(f"{USER}\ndocker-default (enforce)\n")
    assert "ROCk module is NOT loaded" in shown


def test_export_and_import(machine):
    contents = inside(machine, CONTENTS).stdout
    machine.run("rocmenv export gfx803 bundle && rocmenv uninstall gfx803 --yes", user=USER)
    assert images.image_names(machine, "docker") == {"debian:trixie-slim"}
    machine.run("rocmenv import bundle --no-host --yes", user=USER, env={"ROCMENV_ENGINE": "docker"})
    assert inside(machine, CONTENTS).stdout == contents


def test_podman_takes_the_bundle_and_stays_in_the_callers_cgroup(machine):
    machine.run("rocmenv import bundle --name pod --no-host --yes", user=USER, env={"ROCMENV_ENGINE": "podman"})
    machine.run("test -S $XDG_RUNTIME_DIR/bus", user=USER)
    script = "cat /proc/self/cgroup; rocmenv run --env pod -- cat /proc/self/cgroup"
    outer, inner = machine.run(script, user=USER).stdout.splitlines()
    assert "/session-" in outer
    assert inner == outer


def test_after_a_reboot_both_run_and_so_does_a_service(machine):
    machine.write("/etc/systemd/system/served.service", SERVICE)
    machine.run("systemctl enable served")
    machine.run(["reboot"], check=False)
    machine.await_boot()
    machine.run("systemctl start docker served")
    assert machine.read(f"/home/{USER}/served") == "0::/system.slice/served.service\n"
    for name in ("gfx803", "pod"):
        assert inside(machine, "id -un", "--env", name).stdout == f"{USER}\n"
    assert journey.ask(machine, "prune", "--dry-run", user=USER)["steps"] == []


def test_outside_a_login_the_remedy_is_named_and_works(machine):
    machine.run(f"systemctl stop served; loginctl terminate-user {USER} || true; systemctl stop user@1000")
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
    assert refused.returncode == 125
    assert f"sudo loginctl enable-linger {USER}" in refused.stderr
    machine.run(f"loginctl enable-linger {USER}")
    images.wait_for(machine, "test -d /run/user/1000")
    machine.run(job)
