"""Writing configuration files without losing anybody's edits."""

import json
import os

import pytest

OWNER = "host:test"


@pytest.fixture
def step(module_util, tmp_path):
    """`step(files)` puts them as one run of a module would, and gives its notes."""
    numbers = iter(range(100))

    def put(files):
        run = {"id": str(next(numbers)), "action": "install", "store": str(tmp_path / "store")}
        earlier = os.umask(0o022)
        with module_util("journal").JournalFile({**run, "title": run["id"]}, read_only=False) as journal:
            module_util("edited_files").add_missing_digests(journal)
            journal.save()
            module_util("config_files").put_files(journal, OWNER, {str(path): text for path, text in files.items()})
        os.umask(earlier)
        return journal.notes

    return put


def test_an_edited_source_stays_with_its_key_and_pin(step, tmp_path):
    source, pin, key, other = (tmp_path / f"rocmenv-{name}" for name in ("a.sources", "a.pref", "key.asc", "b.pref"))
    step({source: f"Signed-By: {key}\n", pin: "pin", key: "key", other: "pin"})
    source.write_text(f"Signed-By: {key}\nEnabled: yes\n")

    (note,) = step(dict.fromkeys((source, pin, key, other)))

    assert set(tmp_path.glob("rocmenv-*")) == {source, pin, key}
    assert note.startswith(f"kept {source}, with {pin} and {key}")
    assert json.loads((tmp_path / "store/journal.json").read_text())["files"] == {}


def test_an_edit_that_an_install_overwrites_is_kept_for_root_alone(step, tmp_path):
    file = tmp_path / "rocmenv.conf"
    step({file: "one"})
    assert step({file: "two"}) == []
    file.write_text("mine")

    (note,) = step({file: "three"})

    (copy,) = (tmp_path / "store/edited").iterdir()
    assert (file.read_text(), copy.read_text(), note.endswith(str(copy))) == ("three", "mine", True)
    assert copy.parent.stat().st_mode & 0o077 == 0
    assert (step({file: None}), file.exists()) == ([], False)


def test_a_link_in_a_files_place_stays(step, tmp_path):
    file = tmp_path / "rocmenv.rules"
    step({file: ""})
    file.unlink()
    file.symlink_to("/dev/null")
    step({file: None})
    assert file.is_symlink()


def test_without_digests_the_time_tells(step, tmp_path):
    edited, untouched, journal = tmp_path / "rocmenv-a", tmp_path / "rocmenv-b", tmp_path / "store/journal.json"
    step({edited: "a", untouched: "b"})
    journal.write_text(
        json.dumps({key: value for key, value in json.loads(journal.read_text()).items() if key != "digests"})
    )
    edited.write_text("mine")
    os.utime(edited, (0, journal.stat().st_mtime + 60))

    step({edited: None, untouched: None})

    assert list(tmp_path.glob("rocmenv-*")) == [edited]


def test_a_rewrite_leaves_an_editors_backup_alone(module_util, tmp_path):
    (tmp_path / "sources.list").write_text("now")
    (tmp_path / "sources.list~").write_text("backup")
    module_util("config_files").rewrite_lines(str(tmp_path / "sources.list"), [b"new"])
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "sources.list": "new",
        "sources.list~": "backup",
    }
