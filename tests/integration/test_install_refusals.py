"""A machine that is not fit for an install gets one error with a hint, and stays as it was."""

import subprocess

import pytest

from tests.lab import journey
from tests.lab.layers import DEBIAN_12, DEBIAN_13
from tests.lab.shell import USER

HOLD_LOCK = """
import fcntl, sys
lock = open("/var/lib/dpkg/lock-frontend", "w")
fcntl.lockf(lock, fcntl.LOCK_EX)
print(flush=True)
sys.stdin.read()
"""


def refusal(host, *, user="root"):
    """Gives the error and the hint."""
    before = journey.state(host)
    done = host.run(journey.INSTALL, user=user, check=False)
    assert done.returncode == 3, done.stdout + done.stderr
    assert done.stderr.count("error:") == done.stderr.count("hint:") == 1, done.stderr
    assert "Traceback" not in done.stderr
    assert journey.state(host) == before
    assert journey.ask(host, "list")["environments"] == []
    return [" ".join(part.split()) for part in done.stderr.partition("error:")[2].split("hint:")]


def test_held_dpkg_lock(lab):
    host = lab(DEBIAN_13)
    host.write("/etc/apt/apt.conf.d/99impatient", 'DPkg::Lock::Timeout "1";\n')
    with host.start(["python3", "-c", HOLD_LOCK], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        error, hint = refusal(host)
    assert "python3" in error
    assert "lock" in error
    assert "wait" in hint


def test_dpkg_that_something_else_left_half_configured(lab):
    host = lab(DEBIAN_13)
    control = "Package: stuck\nVersion: 1\nArchitecture: all\nMaintainer: nobody\nDescription: cannot be configured\n"
    host.write("stuck/DEBIAN/control", control)
    host.write("stuck/DEBIAN/postinst", "#!/bin/sh\nexit 1\n", mode=0o755)
    host.run("dpkg-deb --build stuck; ! dpkg --install stuck.deb")
    assert host.packages()["stuck"] == "1 half-configured"
    error, hint = refusal(host)
    assert "dpkg" in error
    assert "dpkg --configure -a" in hint


@pytest.mark.parametrize("layer", [DEBIAN_12, DEBIAN_13], ids=lambda layer: layer.suite)
def test_no_network(lab, layer):
    host = lab(layer, private_network=True, shortcuts=False)
    # apt would pause for seven seconds between its tries.
    host.write("/etc/apt/apt.conf.d/99impatient", 'Acquire::Retries "0";\n')
    _, hint = refusal(host)
    assert "network" in hint


@pytest.mark.parametrize("layer", [DEBIAN_12, DEBIAN_13], ids=lambda layer: layer.suite)
def test_too_little_disk(lab, layer):
    error, hint = refusal(lab(layer, disk_mb=700))
    assert "MB" in error
    assert "space" in hint


def test_sudo_wants_a_password_and_there_is_no_terminal(lab):
    error, hint = refusal(lab(DEBIAN_13), user=USER)
    assert "sudo" in error
    assert "terminal" in hint
