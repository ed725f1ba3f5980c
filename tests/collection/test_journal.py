"""The journal as the modules write, hide secrets from and restore it."""

import gzip
import json
import os
import stat

import msgspec
import pytest

from rocmenv.formats import journal as read_types
from rocmenv.formats.journal import Journal
from rocmenv.passwords import PRIVATE
from rocmenv.planning.apt import secrets
from tests.checkouts import CHECKOUT

SAMPLE = (CHECKOUT / "tests/formats/1/machine/journal.json").read_text()


@pytest.fixture
def journal(module_util, tmp_path):
    def opened(run_id="1"):
        run = {"store": str(tmp_path / "store"), "id": run_id, "action": "install", "title": f"run {run_id}"}
        return module_util("journal").JournalFile(run, read_only=False)

    return opened


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


@pytest.mark.parametrize(
    ("written", "read", "for_modules_alone"),
    [
        (
            "JournalData",
            "Journal",
            {"directories", "frozen_alternatives", "earlier_alternatives", "lists_refreshed_by"},
        ),
        ("RunEntry", "Run", set()),
        ("HeldPackage", "HeldPackage", {"had_configuration"}),
        ("PackageChange", "PackageChange", set()),
        ("FileChange", "FileChange", set()),
        ("RecordChange", "RecordChange", set()),
        ("SetAsideFile", "SetAsideFile", set()),
    ],
)
def test_the_modules_write_the_keys_that_planning_reads(module_util, written, read, for_modules_alone):
    keys, fields = getattr(module_util("journal_types"), written), msgspec.structs.fields(getattr(read_types, read))

    assert set(keys.__annotations__) == {field.name for field in fields} | for_modules_alone
    assert keys.__required_keys__ >= {field.name for field in fields if field.required}


def test_a_new_run_has_a_place_for_each_kind_of_change(journal, module_util):
    with journal() as opened:
        assert {key for key, value in opened.run.items() if value == {}} == set(module_util("journal").CHANGES)


def test_planning_and_the_modules_agree_on_what_is_secret(module_util):
    assert (module_util("secrets").PRIVATE, module_util("secrets").PLAIN) == (PRIVATE, secrets.PLAIN)


@pytest.mark.parametrize("text", [f"{PRIVATE}password hunter2\n", "Types: deb\nURIs: http://a:hunter2@b/c\n"])
def test_a_secret_is_in_no_readable_file_and_a_rollback_brings_it_back(journal, module_util, tmp_path, text):
    put_files, path = module_util("config_files").put_files, str(tmp_path / "rocmenv-a")
    for run_id, content in (("1", text), ("2", None)):
        with journal(run_id) as opened:
            put_files(opened, "owner", {path: content})
        readable = [each for each in tmp_path.rglob("*") if each.is_file() and mode(each) & 0o044]
        assert [each for each in readable if "hunter2" in each.read_text()] == []
    with journal("3") as opened:
        put_files(opened, "owner", {path: opened.data["runs"][1]["files"][path]["before"]})
    assert ((tmp_path / "rocmenv-a").read_text(), mode(path)) == (text, 0o600)


def test_a_file_that_its_owner_has_closed_stays_closed(journal, module_util, tmp_path):
    path = str(tmp_path / "rocmenv-a")
    with journal() as opened:
        module_util("config_files").put_files(opened, "owner", {path: "one"})
        os.chmod(path, 0o640)
        module_util("config_files").put_files(opened, "owner", {path: "two"})
    assert mode(path) == 0o640


@pytest.mark.parametrize("harm", [lambda path: path.write_text(""), lambda path: path.unlink()])
def test_no_step_writes_over_a_lost_journal(journal, module_util, tmp_path, harm):
    with journal() as opened:
        opened.save()
    harm(tmp_path / "store/journal.json")
    with pytest.raises(module_util("journal").JournalError, match=r"it is (empty|missing)"), journal():
        pass


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_journal_that_an_editor_has_saved_opens(journal, tmp_path, encoding):
    (tmp_path / "store").mkdir()
    (tmp_path / "store/journal.json").write_text(SAMPLE, encoding=encoding)
    with journal() as opened:
        assert opened.data["runs"] == json.loads(SAMPLE)["runs"]


def test_what_others_change_while_it_is_unlocked_is_kept(journal):
    with journal("1") as first:
        first.run["files"]["/a"] = {"before": None, "owner": "a"}
        with first.unlocked(), journal("2") as second:
            second.run["files"]["/b"] = {"before": None, "owner": "b"}
            second.save()
        first.run["state"] = "done"
        first.save()
    with journal("3") as last:
        assert [(run["id"], run["state"]) for run in last.data["runs"]] == [("1", "done"), ("2", "started")]


def test_a_journal_cut_anywhere_gives_only_whole_entries_and_never_fewer(module_util, tmp_path):
    whole, path, counts = json.loads(SAMPLE), tmp_path / "journal.json", []
    for end in [*range(0, len(SAMPLE), len(SAMPLE) // 150), len(SAMPLE)]:
        path.write_text(SAMPLE[:end] + "\0" * (end % 2))
        data, is_whole = module_util("journal_recovery").read_damaged(str(path))
        msgspec.convert(data, Journal)
        assert data["runs"] == whole["runs"][: len(data["runs"])]
        assert all(whole["packages"][name] == entry for name, entry in data["packages"].items())
        counts.append(len(data["runs"]) + len(data["packages"]))
    assert (counts, data["runs"], is_whole) == (sorted(counts), whole["runs"], True)


def test_only_what_apts_history_says_we_installed_last_is_adopted(module_util, monkeypatch, tmp_path):
    recovery, package = module_util("journal_recovery"), module_util("dpkg").DpkgPackage
    ours = f"Commandline: {' '.join(module_util('apt').APT_GET)} install x\n"
    older = f"{ours}Install: tool:amd64 (1), again:amd64 (1), lib:amd64 (1:2, automatic), kernel:amd64 (1)\n\n"
    (tmp_path / "history.log.10.gz").write_bytes(gzip.compress(older.encode()))
    (tmp_path / "history.log.2.gz").write_bytes(
        gzip.compress(b"Commandline: apt purge again\nPurge: again:amd64 (1)\n")
    )
    (tmp_path / "history.log").write_text("Commandline: apt install again\nInstall: again:amd64 (1)\n")
    needs = {"tool": [["lib"], ["again"]], "again": [], "lib": [], "kernel": [], "old": []}
    installed = {name: package("ii ", "1", depends, [], "amd64", name, [], 0) for name, depends in needs.items()}
    monkeypatch.setattr(recovery, "APT_HISTORY", str(tmp_path / "history.log"))
    monkeypatch.setattr(recovery, "read_packages", lambda: installed)
    data = {"packages": {}, "files": {}}

    assert recovery.recover_from_machine(data, {"environment:a@1": ["tool", "old"]}) == ["old"]

    assert {name: (entry["owners"], entry["automatic"]) for name, entry in data["packages"].items()} == {
        "tool": (["environment:a@1"], False),
        "lib": (["environment:a@1"], True),
        "kernel": (["host:recovered"], False),
    }
