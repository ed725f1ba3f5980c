"""Who uses what a plan removes, with real processes that this test starts."""

import contextlib
import os
import shutil
import subprocess

import pytest

from rocmenv.cli.in_use import with_users
from rocmenv.errors import RefusedError
from rocmenv.machine.processes import Process
from rocmenv.planning.commands.in_use import Removals, describe_users, uses
from rocmenv.planning.plan import Plan
from rocmenv.planning.steps import EnvironmentRecord, RemoveWheels
from tests.planning.plans import notes

RUN = {"ROCMENV_ACTIVE": "it", "ROCMENV_ENV": "it"}


@pytest.fixture
def venv(tmp_path):
    (tmp_path / "my venv").mkdir()
    return tmp_path / "my venv"


def uninstalling(venv):
    common = {"summary": "", "reason": "", "scope": "user"}
    steps = (
        RemoveWheels(**common, directory="it", deletes=(str(venv),)),
        EnvironmentRecord(**common, name="it", record=None),
    )
    return Plan(action="uninstall", title="uninstall it", steps=steps)


@contextlib.contextmanager
def cat(program="/bin/cat", **how):
    with subprocess.Popen(["cat"], executable=program, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **how) as job:
        job.stdin.write(b"\n")
        job.stdin.flush()
        job.stdout.readline()
        yield f"cat (pid {job.pid})"


def test_a_program_is_named_by_its_file_its_directory_or_its_environment(venv):
    assert with_users(uninstalling(venv), refuse=True).notes == ()
    with cat(shutil.copy("/bin/cat", venv)) as mapped, cat(cwd=venv) as inside, cat(env=RUN) as started:
        message = notes(with_users(uninstalling(venv), refuse=False))["in-use"].message
        assert all(each in message for each in (mapped, inside, started))
        with pytest.raises(RefusedError, match="nothing was changed"):
            with_users(uninstalling(venv), refuse=True)


def test_a_neighbour_and_a_mere_activation_do_not_count(venv):
    os.mkdir(f"{venv}2")
    with cat(cwd=f"{venv}2"), cat(env={"ROCMENV_ACTIVE": "it", "VIRTUAL_ENV": str(venv)}):
        assert with_users(uninstalling(venv), refuse=True).notes == ()


def test_another_users_namesake_is_not_ours():
    theirs = Process(pid=7, user="grace", name="python", is_own=False, environment="it")
    assert not uses(theirs, Removals(environments={"it": "user"}), frozenset())
    assert uses(theirs, Removals(environments={"it": "machine"}), frozenset())


def test_names_are_printable_and_few_and_no_user_is_left_out():
    many = [Process(pid=pid, user="ada", name="\x1b[2J", arguments=("--token=secret",)) for pid in range(20)]
    text = describe_users([*many, Process(pid=99, user="grace", name="ollama")])
    assert text.startswith("ada's ?[2J (pid 0), ")
    assert text.endswith("and 12 more; grace's ollama (pid 99)")
    assert "secret" not in text
