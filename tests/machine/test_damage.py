"""A damaged file of a store is named, and is never taken for no file."""

import json
import os
import shutil

import pytest

from rocmenv.errors import RocmenvError
from rocmenv.machine import stores
from rocmenv.machine.archive import pack_archive
from rocmenv.machine.capture import Recorder, capture
from rocmenv.machine.locate import open_root
from rocmenv.machine.read import read_root
from rocmenv.machine.root import DirectoryRoot
from rocmenv.planning.commands.damaged_store import plan_store_repairs
from rocmenv.planning.commands.install import plan_install
from rocmenv.planning.commands.rollback import plan_rollback
from rocmenv.planning.commands.uninstall import plan_uninstall
from rocmenv.planning.request import Context, Request
from rocmenv.planning.steps import MendStore
from tests.checkouts import CHECKOUT
from tests.fleet.hosts import survey
from tests.machines import MachineFiles

STORE = "var/lib/rocmenv"
JOURNAL = f"{STORE}/journal.json"
SAMPLE = CHECKOUT / "tests/formats/1/machine"


@pytest.fixture
def files(tmp_path):
    files = MachineFiles(tmp_path / "machine").card("gfx1030")
    shutil.copytree(SAMPLE, files.path / STORE)
    return files


def read(files):
    """As on a live machine, where an oversized file is not refused."""
    root = DirectoryRoot(str(files.path))
    root.refuse = lambda reason: None
    return read_root(files.catalog, root)


def context(files, **request):
    return Context(read(files), files.catalog, Request(**request))


def uninstall(files, name):
    given = context(files)
    return plan_uninstall(next(each for each in given.machine.environments if each.name == name), given)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "it is empty"),
        (" \n", "it is empty"),
        ("{}", "it holds no history"),
        ("[]", "Expected `object`, got `array`"),
        ('{"format": 1, "packages": {', "Input data was truncated"),
        (bytes(4096), "it is not UTF-8 text"),
        ('{"runs": [{"id": 1}]}', "Expected `str`, got `int` - at `$.runs[0].id`"),
    ],
)
def test_a_damaged_journal_stops_what_needs_it(files, content, reason):
    (damage,) = read(files.write(JOURNAL, content)).damage
    assert (damage.part, damage.reason, damage.has_copy) == ("journal", reason, False)
    for plan in (lambda: uninstall(files, "packages"), lambda: plan_rollback(context(files))):
        with pytest.raises(RocmenvError, match=r"journal\.json in .* is damaged"):
            plan()


def test_a_journal_may_be_far_larger_than_a_record_and_then_is_named(files):
    runs = len(read(files).journals["machine"].runs)
    files.write(JOURNAL, (SAMPLE / "journal.json").read_text() + " " * (stores.MAX_STATE_MB << 20))
    assert len(read(files).journals["machine"].runs) == runs > 0
    os.truncate(files.path / JOURNAL, (stores.MAX_JOURNAL_MB << 20) + 1)
    assert [each.reason for each in read(files).damage] == ["it is larger than the limit of 128 MB"]


def test_a_journal_is_missing_only_where_there_has_been_one(files):
    assert read(files.remove(JOURNAL)).damage == ()
    assert [each.reason for each in read(files.write(f"{STORE}/lock")).damage] == ["it is missing"]
    shutil.copy(SAMPLE / "journal.json", files.path / STORE / stores.JOURNAL_COPY)
    assert read(files).damage[0].has_copy


def test_a_users_own_environment_does_without_the_machines_journal(files):
    files.write(JOURNAL).probed(stores={"machine": f"/{STORE}", "user": "/home/ada/store"})
    plan = plan_install(context(files, kind="venv", host=False, name="mine"))
    assert {step.scope for step in plan.steps} == {"user"}
    assert "store-damaged" in {note.id for note in plan.notes}


@pytest.mark.parametrize("content", ["", "{", "null", '{"name": "image"}'])
def test_a_damaged_record_blocks_nothing_and_the_journal_makes_up_for_it(files, content):
    whole, other = read(files).environments, uninstall(files, "packages")
    machine = read(files.write(f"{STORE}/environments/image.json", content))
    assert (machine.environments, [each.name for each in machine.damage]) == (whole, ["image"])
    assert uninstall(files, "packages").steps == other.steps
    assert isinstance(uninstall(files, "image").steps[0], MendStore)


def test_a_fleets_host_with_a_damaged_record_is_planned_for_and_named(files):
    found = survey(files.write(f"{STORE}/environments/lost.json"), inspect=True)
    assert (found.refusal, bool(found.plan.steps)) == (None, True)
    assert "store-damaged" in {finding.id for finding in found.state.findings}


@pytest.mark.parametrize(
    ("content", "is_sound"), [("", False), ("a\nb\n", False), ("# why\n", False), ("\ufeffimage # why\r\n", True)]
)
def test_a_default_must_hold_one_name(files, content, is_sound):
    assert [each.name for each in read(files.write(f"{STORE}/default", content)).damage] == (
        [] if is_sound else ["default"]
    )


def test_a_report_names_the_damage_and_quotes_none_of_it(files, tmp_path):
    for path in (JOURNAL, f"{STORE}/default", f"{STORE}/environments/image.json"):
        files.write(path, "{ my diary")
    nodes, machine = capture(files.catalog, Recorder(open_root(str(files))))
    assert [each.part for each in machine.damage] == ["journal", "record", "default"]
    assert "diary" not in repr(nodes)
    assert pack_archive(nodes)


def test_the_journal_is_restored_first_and_told_what_each_owner_needs(files):
    record = json.loads((SAMPLE / "environments/packages.json").read_text())
    first, second = plan_store_repairs(context(files.write(f"{STORE}/default").write(JOURNAL))).steps
    assert (first.path, second.path) == ("journal.json", "default")
    assert set(record["packages"]) <= set(first.needs[f"environment:packages@{record['release']}"])
