"""What users stored with a release opens whole in every later one.

Each numbered directory holds what rocmenv wrote in that format, and is never edited. The bundles' payloads are empty.
"""

import json
import os
import shutil
import tarfile
from pathlib import Path

import msgspec
import pytest

from rocmenv.catalog.load import load_catalog
from rocmenv.cli.app import main
from rocmenv.formats.bundle import verify_bundle
from rocmenv.formats.checksum import seal
from rocmenv.formats.lock import read_lock
from rocmenv.formats.record import Environment
from rocmenv.planning.commands.import_ import plan_import
from rocmenv.planning.kinds.registry import layout_of
from rocmenv.planning.request import Context, Request
from rocmenv.planning.workloads.placement import paths_of
from tests.machines import MachineFiles

NAMES = ("image", "packages", "wheels")


@pytest.fixture(params=sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda path: path.name)
def samples(request):
    return request.param


@pytest.fixture
def store(samples):
    return shutil.copytree(samples / "machine", Path(os.environ["ROCMENV_HOME"], "machine"))


@pytest.fixture
def ask(capsys):
    def run(*arguments, status=0):
        assert main([*map(str, arguments), "--json"]) == status
        return json.loads(capsys.readouterr().out)

    return run


def holds(whole, part):
    """Later versions may add fields."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    return whole == part


def test_records_are_listed_whole(store, ask):
    listed = {each["name"]: each for each in ask("list")["environments"]}
    for name in NAMES:
        stored = json.loads((store / f"environments/{name}.json").read_text())
        assert holds(listed[name], {key: value for key, value in stored.items() if value is not None})


def test_a_workload_is_looked_for_where_it_was_put(samples):
    environment = msgspec.json.decode((samples / "machine/environments/wheels.json").read_bytes(), type=Environment)
    assert paths_of("pytorch", environment, layout_of(environment, "")).home.endswith("/pytorch-3fd12b2a")


def test_the_journal_gives_its_history(store, ask):
    runs = json.loads((store / "journal.json").read_text())["runs"]
    assert all(holds(shown, run) for shown, run in zip(ask("history")["history"], runs, strict=True))
    assert len(runs) == len(NAMES)


def test_the_default_and_a_projects_file_select(store, samples, ask, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert ask("current")["name"] == "packages"
    shutil.copy(samples / "dot-rocmenv", ".rocmenv")
    assert ask("current")["name"] == "image"


def test_the_lock_installs(samples, ask, tmp_path):
    path = samples / "rocmenv.lock"
    assert holds(json.loads(seal(read_lock(str(path)))), {"packages": json.loads(path.read_text())["packages"]})
    plan = ask("install", "--locked", path, "--dry-run", "--root", MachineFiles(tmp_path))
    assert [(each["name"], each["release"]) for each in plan["environments"]] == [("image", "6.3.3")]


@pytest.mark.parametrize("name", NAMES)
def test_a_bundle_imports(samples, name, tmp_path):
    files, path = MachineFiles(tmp_path).probed(privilege="root"), str(samples / f"{name}.bundle")
    manifest = verify_bundle(path)
    stored = json.loads((samples / f"machine/environments/{name}.json").read_text())
    assert holds(json.loads(msgspec.json.encode(manifest.environment)), stored | {"details": {}})
    plan = plan_import(manifest, path, Context(files.read(), files.catalog, Request()))
    assert any(getattr(step, "bundle", None) for step in plan.steps)


def test_the_report_gives_its_card_and_a_plan(samples, ask):
    root = ("--root", samples / "report.tar.gz")
    assert [gpu["target"] for gpu in ask("detect", *root)["gpus"]] == ["gfx803"]
    assert ask("install", "--dry-run", *root)["environments"][0]["kind"] == "container"


def test_the_site_profile_is_laid_over(samples):
    targets = load_catalog(samples / "site").targets
    assert (targets["gfx1100"].kernel.minimum, bool(targets["gfx1103"].borrows)) == ("6.12", False)


@pytest.mark.parametrize("file", ["environments/packages.json", "journal.json"])
def test_a_newer_file_is_refused_and_left_untouched(store, ask, file):
    newer = json.dumps(json.loads((store / file).read_text()) | {"format": 99})
    (store / file).write_text(newer)
    assert ask("uninstall", "packages", "--yes", status=3)["error"]["code"] == "newer-format"
    assert (store / file).read_text() == newer


def test_a_newer_report_is_refused(samples, ask, tmp_path):
    with tarfile.open(samples / "report.tar.gz") as report:
        manifest = json.load(report.extractfile("rocmenv-manifest.json"))
    files = MachineFiles(tmp_path)
    files.write("rocmenv-manifest.json", json.dumps(manifest | {"format": 99}))
    assert ask("detect", "--root", files, status=3)["error"]["code"] == "newer-format"
