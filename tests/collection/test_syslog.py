"""What a module that really runs writes to the target's syslog, or to systemd's journal where Python can reach that."""

import ast
import json
import os
import subprocess
import sys

import pytest

from rocmenv.fleet.remote import collector_archive
from rocmenv.passwords import PRIVATE
from rocmenv.resources import collection_directory
from tests.environments import world

# Runs a module, with all that it logs on stderr.
RUN_MODULE = """
import runpy, sys, syslog
syslog.syslog = lambda _, message: print(message, file=sys.stderr)
runpy.run_module("ansible_collections.rocmenv.core.plugins.modules." + sys.argv.pop(1), run_name="__main__")
"""
JOURNAL = """
import sys
def sendv(): pass
def send(**fields): print(*fields.values(), file=sys.stderr)
"""
TOKEN = "https://mirror.example/hunter2/debian"
SECRETS = {
    "password": {"index": "https://me:hunter2@mirror.example/simple"},
    "password with a space": {"index": "https://me:hunter2 hunter2@mirror.example/simple"},
    "password with a slash": {"index": "https://hunter2:1/hunter2@mirror.example/simple"},
    "query": {"index": "https://mirror.example?token=hunter2"},
    "private file": {"files": {"/etc/apt/auth.conf.d/rocmenv-a.conf": f"{PRIVATE}machine a password hunter2\n"}},
    "file of one line": {"files": {"/etc/apt/auth.conf.d/rocmenv-a.conf": "machine a password hunter2"}},
    "earlier source": {"package_set": {"files": {"/etc/rocmenv-a.sources": f"Types: deb\nURIs: {TOKEN}\n"}}},
    "archive": {"base": {"archive": TOKEN}},
    "recipe": {"recipe": {"workloads.json": json.dumps({"mirror": TOKEN})}},
    "installer's plan": {"plan": {"mirror": TOKEN, "by_address": {TOKEN: 1}}},
    "list": {"addresses": [TOKEN]},
}


@pytest.fixture(params=["syslog", "journal"])
def logged(request, tmp_path):
    """`logged(module, **arguments)` runs it in check mode, and gives its result and what it logged."""
    world.write(tmp_path / "systemd/__init__.py", "")
    world.write(tmp_path / "systemd/journal.py", JOURNAL)
    world.write(tmp_path / "systemd/daemon.py", f"def booted(): return {request.param == 'journal'}")

    def run(module, **arguments):
        given = json.dumps({"ANSIBLE_MODULE_ARGS": {**arguments, "_ansible_check_mode": True}})
        done = subprocess.run(
            [sys.executable, "-c", RUN_MODULE, module, world.write(tmp_path / "arguments.json", given)],
            env={**os.environ, "PYTHONPATH": f"{tmp_path}:{collection_directory().parents[2]}"},
            capture_output=True,
            text=True,
            check=True,
        )
        return json.loads(done.stdout), done.stderr

    return run


@pytest.fixture
def run(tmp_path):
    return {"id": "1", "action": "install", "title": "Install ROCm", "store": str(tmp_path / "store")}


def test_an_ordinary_step_is_logged_whole(logged, run):
    step = {"user": "somebody", "join": ["render", "video"]}

    result, log = logged("device_groups", step=step, run=run)

    assert result["changed"]
    assert f"Invoked with step={step} run={run}" in log


def test_no_password_or_token_is_logged_and_the_rest_is(logged, run):
    _, log = logged("hide_secrets", step={"addresses": [TOKEN], **SECRETS}, run=run)

    assert "hunter2" not in log
    assert "Invoked with step={'addresses': ['https://mirror.example/...']" in log
    assert "'/etc/apt/auth.conf.d/rocmenv-a.conf': '<withheld>'" in log
    assert all(name in log for name in SECRETS)


def test_bulk_is_not_logged(logged):
    questions = {"look": [f"/no-such-file-{number}" for number in range(1000)], "list": [], "read": {}}

    result, log = logged("collect", collector=collector_archive(), questions=questions)

    assert result["answers"]
    assert "Invoked with collector=<withheld> questions={'look': ['/no-such-file-0', " in log
    assert len(log) < 7000


@pytest.mark.parametrize("path", ["modules/collect.py", "module_utils/syslog.py"])
def test_an_old_python_gets_as_far_as_being_told_so(path):
    ast.parse((collection_directory() / "plugins" / path).read_text(), feature_version=(3, 7))
