"""Waiting for apt's lock, with a real lock on a file in a temporary directory."""

import fcntl
import os
import subprocess
import sys

import pytest

from rocmenv.machine import apt_lock

HOLD = """
import fcntl, sys
open("/proc/self/comm", "w").write(sys.argv[2])
lock = open(sys.argv[1], "w")
fcntl.lockf(lock, fcntl.LOCK_EX)
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture
def locks(module_util, monkeypatch, tmp_path):
    locks = module_util("apt_lock")
    for module in (locks, apt_lock):
        monkeypatch.setattr(module, "LOCKS", (str(tmp_path / "lock"),))
    monkeypatch.setattr(locks, "_lock_timeout", lambda: 0)
    return locks


def hold(locks, program):
    argv = [sys.executable, "-c", HOLD, locks.LOCKS[0], program]
    holder = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    holder.stdout.readline()
    return holder


def test_unattended_upgrades_is_named_once_and_waited_for_past_the_timeout(locks, monkeypatch):
    told, pauses = [], iter(range(50, -1, -1))
    monkeypatch.setattr(locks, "report_progress", told.append)
    with hold(locks, "unattended-upgrade") as holder:
        name = f"unattended-upgrades (process {holder.pid})"
        assert apt_lock.apt_lock_holder() == name
        monkeypatch.setattr(locks.time, "sleep", lambda _: next(pauses) or holder.communicate())
        assert locks.wait_for_locks()
    assert told == [f"Waiting for {name}, which holds the package manager's lock."]
    assert (locks.wait_for_locks(), apt_lock.apt_lock_holder()) == (False, None)


def test_an_idle_holder_is_given_up_on(locks):
    with hold(locks, "synaptic"), pytest.raises(locks.StepError, match=r"synaptic \(process \d+\) holds"):
        locks.wait_for_locks()


def test_nobody_waits_for_their_own_caller(locks, monkeypatch):
    monkeypatch.setattr(locks, "_holders", lambda: [locks.Holder("dpkg", os.getppid(), "lock")])
    with pytest.raises(locks.StepError) as caught:
        locks.wait_for_locks()
    assert "started by that program" in caught.value.fields["hint"]


def test_a_lock_of_another_kind_or_on_another_file_is_not_dpkgs(locks, tmp_path):
    with open(locks.LOCKS[0], "w") as same, (tmp_path / "other").open("w") as other:
        fcntl.flock(same, fcntl.LOCK_EX)
        fcntl.lockf(other, fcntl.LOCK_EX)
        assert apt_lock.apt_lock_holder() is None


def test_a_transaction_that_lost_the_race_is_simulated_and_started_again(locks):
    events = []
    lost = "E: Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 7 (apt)\n"
    outcomes = iter([subprocess.CompletedProcess([], 100, lost), subprocess.CompletedProcess([], 0, "")])

    done = locks.when_unlocked(lambda: events.append("start") or next(outcomes), lambda: events.append("simulate"))

    assert (done.returncode, events) == (0, ["start", "simulate", "start"])
