"""The lab itself: what it promises to the machine that runs it, and that the simulated card behaves like a card."""

import os
import subprocess
import sys
import time
from pathlib import Path

from tests.checkouts import CHECKOUT
from tests.lab import journey
from tests.lab.cache import scratch
from tests.lab.layers import DEBIAN_13, DEBIAN_13_ROCM
from tests.lab.shell import USER
from tests.lab.simulated.cards import plug

DOOMED = """
import sys
from tests.lab.host import Host
from tests.lab.layers import DEBIAN_13
with Host(DEBIAN_13) as host:
    host.run("setsid sleep 600 >/dev/null 2>&1 &")
    print(host.pid, host._space, flush=True)
    sys.stdin.read()
"""


def test_a_killed_run_leaves_no_process_mount_or_file():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", DOOMED], cwd=CHECKOUT, **pipes) as run:
        init, space = run.stdout.readline().split()
        processes = [init, *Path(f"/proc/{init}/task/{init}/children").read_text().split()]
        assert len(processes) == 2
        assert space not in Path("/proc/self/mounts").read_text()
        run.kill()
    deadline = time.monotonic() + 60
    while any(os.path.exists(f"/proc/{pid}") for pid in processes):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    with scratch():
        assert not os.path.exists(space)


def test_hosts_share_no_changes_and_reach_no_vendor(lab):
    first, second = lab(DEBIAN_13), lab(DEBIAN_13)
    first.run("touch /etc/lab-mark /var/lib/containers/lab-mark")
    second.run("test ! -e /etc/lab-mark; test ! -e /var/lib/containers/lab-mark")
    assert not os.path.exists("/etc/lab-mark")
    listed = second.read("/etc/hosts").splitlines()
    assert {"127.0.0.1 repo.radeon.com", "127.0.0.1 registry-1.docker.io"} <= set(listed)


def test_the_real_runtime_tells_simulated_cards_apart(lab):
    host = lab(DEBIAN_13_ROCM)
    cards = plug(host, "gfx1030", "gfx803")
    agents = host.run("rocminfo").stdout
    assert "Radeon RX 6800" in agents
    assert "Radeon RX 580" in agents
    assert host.run("rocminfo", user=USER, check=False).returncode == 1
    assert [gpu["target"] for gpu in journey.ask(host, "detect")["gpus"]] == ["gfx1030", "gfx803"]

    host.run(f"hipcc --offload-arch=gfx1030 --offload-arch=gfx803 {journey.PROGRAMS}/fill.hip -o fill")
    for index, target in enumerate(["gfx1030", "gfx803"]):
        host.run("./fill", env={"ROCR_VISIBLE_DEVICES": index})
        activity = cards.activity()
        assert set(activity.code_objects) == set(activity.dispatches) == {target}
