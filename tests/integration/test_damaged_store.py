"""A store whose files are damaged, with real apt: each is named, blocks no more than it must, and has a way out."""

import json

import pytest

from tests.lab.made_up import ENV, INSTALL, LAYER, names, state
from tests.lab.shell import USER

STORE = "/var/lib/rocmenv"
FIX = "rocmenv doctor --fix --only store-damaged --yes"


@pytest.fixture
def host(lab):
    return lab(LAYER, shortcuts=False)


def damaged(host, user="root"):
    findings = json.loads(host.run("rocmenv doctor --json", env=ENV, user=user, check=False).stdout)["findings"]
    return [line for each in findings if each["id"] == "store-damaged" for line in each["evidence"]]


@pytest.mark.parametrize(
    ("harm", "reason", "runs"),
    [
        pytest.param(": >journal.json", "it is empty", 1, marks=pytest.mark.exhaustive),
        (": >journal.json; rm journal.copy.json", "it is empty", 0),
        pytest.param("rm journal*.json", "it is missing", 0, marks=pytest.mark.exhaustive),
        pytest.param(
            "truncate --size=-40 journal.json; rm journal.copy.json /var/log/apt/history.log",
            "Input data was truncated",
            0,
            marks=pytest.mark.exhaustive,
        ),
        pytest.param(
            "truncate --size=200M journal.json; rm journal.copy.json",
            "it is larger than the limit of 128 MB",
            1,
            marks=pytest.mark.exhaustive,
        ),
    ],
)
def test_a_journal_is_restored_and_nothing_is_orphaned(host, harm, reason, runs):
    host.install("extra")
    before = state(host)
    host.run(f"{INSTALL} one --usecase hip", env=ENV)
    host.run(harm, cwd=STORE)

    for command in ("uninstall env --yes", "rollback --yes", "history"):
        done = host.run(f"rocmenv {command}", env=ENV, check=False)
        assert (done.returncode, f"journal.json is damaged: {reason}" in " ".join(done.stderr.split())) == (1, True)
    assert (names(host), damaged(host)) == (["env"], [f"{STORE}/journal.json: {reason}"])

    host.run(FIX, env=ENV, check=False)
    assert damaged(host) == []
    assert len(json.loads(host.run("rocmenv history --json").stdout)["history"]) == runs
    host.run("rocmenv uninstall env --yes", env=ENV)
    installed = {name: version for name, version in host.packages().items() if "config-files" not in version}
    assert (installed, state(host)[1]) == before


@pytest.mark.exhaustive
def test_a_damaged_record_blocks_no_other_and_can_be_uninstalled(host):
    before = state(host)
    host.run(f"{INSTALL} one", env=ENV)
    host.run(": >environments/env.json; : >default", cwd=STORE)
    assert damaged(host, USER) == [f"{STORE}/{name}: it is empty" for name in ("environments/env.json", "default")]

    host.run(f"{INSTALL} two --name other", env=ENV)
    assert names(host) == ["other"]
    host.run("rocmenv run --env other -- true", user=USER)
    host.run("rocmenv uninstall other --yes", env=ENV)
    assert "shared" in host.packages()
    host.run("rocmenv uninstall env --yes", env=ENV)
    assert (state(host), damaged(host)) == (before, [])


@pytest.mark.exhaustive
def test_a_user_has_closed_and_damaged_files_mended(host):
    host.run(f"{INSTALL} one", env=ENV)
    record = host.read(f"{STORE}/environments/env.json")
    host.write("/etc/sudoers.d/easy", f"{USER} ALL=NOPASSWD: ALL\n", mode=0o440)
    for harm in ("chmod 600 journal*.json environments/*", "chmod 700 .", "echo '[' | tee default environments/*"):
        host.run(harm, cwd=STORE)
        assert damaged(host, USER)
        host.run(FIX, env=ENV, user=USER, check=False)
        assert (damaged(host, USER), host.read(f"{STORE}/environments/env.json")) == ([], record)
    assert host.run("rocmenv current", user=USER).stdout.startswith("env")
