"""Real apt and dpkg against a few made-up packages, whose scripts can fail or stall on demand."""

import json
import os
import signal
import time
from pathlib import Path

import pytest

from tests.lab.made_up import ENV, FIRMWARE, INSTALL, LAYER, build, names, publish, state


@pytest.fixture
def host(lab):
    return lab(LAYER, shortcuts=False)


def test_uninstall_spares_what_others_need_and_what_was_there(host):
    host.run("apt-get install -y extra tool-two; apt-mark auto extra; apt-get remove -y tool-two shared")
    host.write("/etc/shared.conf", "the owner's\n")
    host.run(f"{INSTALL} one --usecase hip", env=ENV)
    assert "extra" in host.run("apt-mark showmanual").stdout.split()
    host.install("neighbour")

    done = host.run("rocmenv uninstall env --yes", env=ENV)

    assert "kept private" in done.stderr
    assert {"extra", "private", "neighbour"} <= {name for name, version in host.packages().items() if version == "1"}
    assert "tool-one" not in host.packages()
    assert host.read("/etc/shared.conf") == "the owner's\n"
    assert {"extra", "private"} <= set(host.run("apt-mark showauto").stdout.split())


def test_a_removal_that_the_plan_did_not_list_is_refused(host):
    host.install("neighbour")
    before = state(host)
    done = host.run(f"{INSTALL} rude", env=ENV, check=False)
    assert (done.returncode, "would remove neighbour" in done.stderr) == (3, True)
    assert state(host) == before


def test_a_failing_package_is_taken_back(host):
    before = state(host)
    host.write("/run/fail-tool-one-postinst", "")
    done = host.run(f"{INSTALL} one", env=ENV, check=False)
    assert (done.returncode, "tool-one" in done.stderr.partition("error:")[2]) == (1, True)
    assert (state(host), names(host)) == (before, [])


def kill_during(host, script, command):
    """Kills every process of the command, dpkg included, as a power cut would."""
    host.write(f"/run/stall-{script}", "")
    killed = host.start(["unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c", command], env=ENV)
    while not host.path("/run/stalled").exists():
        assert killed.poll() is None
        time.sleep(0.1)
    (inner,) = Path(f"/proc/{killed.pid}/task/{killed.pid}/children").read_text().split()
    os.kill(int(inner), signal.SIGKILL)
    killed.wait()
    host.run(f"rm /run/stall-{script} /run/stalled")


def test_the_same_command_finishes_a_killed_install_and_a_killed_uninstall(host):
    before = state(host)
    kill_during(host, "tool-one-preinst", f"{INSTALL} one")
    assert names(host) == []
    host.run(f"{INSTALL} one", env=ENV)
    assert (host.read("/usr/share/tool-one/data"), host.run("dpkg --audit").stdout, names(host)) == ("1\n", "", ["env"])
    assert len(json.loads(host.run("rocmenv history --json").stdout)["history"]) == 1

    kill_during(host, "tool-one-prerm", "rocmenv uninstall env --yes")
    host.run("rocmenv uninstall env --yes", env=ENV)
    assert state(host) == before


def test_upgrade_swaps_the_packages_and_each_rollback_goes_one_back(host):
    # Ansible must take a path as text, whatever it holds.
    env = ENV | {"ROCMENV_HOME": "/srv/a b {{ 1 + 1 }} $(id)"}
    bare = state(host)
    host.run(f"{INSTALL} one", env=env)
    first = state(host)
    host.run("rocmenv upgrade env --rocm two --yes", env=env)
    assert host.packages().keys() - bare[0].keys() == {"tool-two", "shared"}
    assert json.loads(host.read(f"{env['ROCMENV_HOME']}/machine/environments/env.json"))["release"] == "two"

    host.run("rocmenv rollback --yes", env=env)
    assert state(host) == first
    host.run("rocmenv rollback --yes", env=env)
    assert state(host) == bare
    assert host.run("rocmenv rollback --yes", env=env, check=False).returncode == 3


def test_rollback_brings_back_a_version_that_the_archive_has_dropped(host):
    build(host, "blobs", 1, files=["lib/firmware/amdgpu/old.bin"])
    host.run("dpkg --install /srv/repo/blobs_1_all.deb; rm /srv/repo/blobs_1_all.deb")
    build(host, "blobs", 2)
    publish(host)
    host.write("/etc/site/firmware.yaml", FIRMWARE)
    before = state(host)

    host.run("rocmenv install --gpu gfx1030 --host-only --yes", env=ENV)
    assert host.packages()["blobs"] == "2"
    host.run("rocmenv rollback --yes", env=ENV)

    assert state(host) == before
    assert host.run("cat /lib/firmware/amdgpu/old.bin /etc/blobs.conf; dpkg --verify blobs").stdout == "1\n1\n"
