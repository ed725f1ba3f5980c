import json
from pathlib import Path

import pytest

from rocmenv.cli.app import main
from tests.machines import MachineFiles

SAMPLE = "rx7900xtx-debian12"


@pytest.fixture
def rocmenv(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(list(arguments)) == status
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("query", [["detect", "--json"], ["install", "--dry-run", "--json"]])
def test_a_report_gives_the_same_answers(rocmenv, query):
    path = json.loads(rocmenv("report", "--root", SAMPLE, "--json"))["path"]
    assert rocmenv(*query, "--root", path) == rocmenv(*query, "--root", SAMPLE)


def test_a_report_of_this_computer_gives_the_same_detection(rocmenv):
    listing = rocmenv("report", "-o", "mine.tar.gz")
    assert "/proc/sys/kernel/osrelease\n" in listing
    live, captured = (json.loads(rocmenv("detect", "--json", *root)) for root in ([], ["--root", "mine.tar.gz"]))
    assert (captured["gpus"], captured["system"]) == (live["gpus"], live["system"])


def test_only_an_earlier_report_is_overwritten(rocmenv):
    for _ in range(2):
        rocmenv("report", "--root", SAMPLE, "-o", "again.tar.gz")
    Path("thesis.txt").write_text("years of work")
    rocmenv("report", "--root", SAMPLE, "-o", "thesis.txt", status=2)
    rocmenv("report", "--root", SAMPLE, "-o", "thesis.txt/below", status=2)
    assert Path("thesis.txt").read_text() == "years of work"


def test_markdown_is_redacted_stays_text_and_writes_nothing(rocmenv, tmp_path):
    files = MachineFiles(tmp_path / "machine", "bookworm").card("gfx1100", product="Card `<b>`")
    text = rocmenv("report", "--root", str(files.write("proc/cmdline", "root=/dev/secret quiet")), "--markdown")
    assert "- **Command line:** `root=redacted quiet`\n" in text
    assert "- `Card '<b>'`: gfx1100" in text
    assert "\n- error kernel-too-old:" in text
    assert [path.name for path in tmp_path.iterdir()] == ["machine"]
