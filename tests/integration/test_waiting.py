"""Two commands at once: who waits for whom, and what they are told."""

import re
import subprocess
import threading

import pytest

from tests.lab import images, outside
from tests.lab.amd import pointed_at
from tests.lab.layers import DEBIAN_12_PODMAN
from tests.lab.made_up import ENV, INSTALL, LAYER, names
from tests.lab.shell import USER
from tests.standins.protected import Protected, passed_on_to
from tests.standins.server import StandIn


def waiting_line(command):
    return next(line for line in command.stderr if line.startswith("Waiting"))


def test_a_command_that_waits_says_for_whom(lab):
    host = lab(LAYER, shortcuts=False)
    host.write("/etc/sudoers.d/easy", f"{USER} ALL=NOPASSWD: ALL\n", mode=0o440)
    host.write(
        "/etc/apt/apt.conf.d/stall", 'DPkg::Pre-Invoke {"touch /run/in; until [ -e /run/go ]; do sleep .1; done"};'
    )
    first = host.start(f"echo $$ >/tmp/first; exec {INSTALL} one", user=USER, env=ENV)
    images.wait_for(host, "test -e /run/in")

    second = host.start(f"{INSTALL} two --name other", env=ENV, stderr=subprocess.PIPE, text=True)

    process = host.read("/tmp/first").strip()
    assert waiting_line(second) == f"Waiting for another rocmenv command of {USER} (process {process}): install env.\n"
    host.run("touch /run/go")
    second.communicate()
    assert (first.wait(), second.returncode, names(host)) == (0, 0, ["env", "other"])


@pytest.mark.exhaustive
def test_a_venv_goes_ahead_of_an_image_build_and_a_removal_waits(lab):
    host = lab(DEBIAN_12_PODMAN)
    host.write("/etc/sudoers.d/easy", f"{USER} ALL=NOPASSWD: ALL\n", mode=0o440)
    building, go_on, real = threading.Event(), threading.Event(), passed_on_to(outside.mirror("Debian"))

    def file(path):
        if "dists/trixie" in path:
            building.set()
            go_on.wait()
        return real(path)

    with Protected(file, token=None) as archive, StandIn() as amd:
        host.write("/etc/apt/sources.list", f"deb {archive.url}/debian bookworm main\n")
        host.write("/etc/apt/apt.conf.d/zz-patient", 'Acquire::http::Timeout "3600";\n')
        options = [*images.RX_580, "--name", "box", "--no-host", "--yes"]
        build = host.start(["rocmenv", "install", *options], env=images.small_release(host))
        while not building.wait(1):
            assert build.poll() is None
        try:
            # As root it shares the builder's store, as the user it needs the machine's for its groups.
            for user, more in (("root", "--no-host"), (USER, "")):
                command = (
                    f"install --gpu gfx1030 --kind venv --usecase runtime --name {user} --keep-kernel --yes {more}"
                )
                assert "Waiting" not in pointed_at(amd, host, user)(command).stderr
            assert build.poll() is None
            rollback = host.start("rocmenv rollback --yes", stderr=subprocess.PIPE, text=True)
            assert re.fullmatch(r"Waiting .* of root \(process \d+\): install box\.\n", waiting_line(rollback))
        finally:
            go_on.set()
        rollback.communicate()
        assert (build.wait(), rollback.returncode) == (0, 0)
    assert images.environments(host).keys() == {"box", "root", USER}
    assert "install box" in host.run("rocmenv history").stdout
