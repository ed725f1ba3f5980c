import json
import os
import subprocess
import sys

import pytest

from rocmenv.cli.app import main
from rocmenv.machine.model import Device
from tests.machines import MachineFiles


@pytest.fixture
def detect(capsys):
    def run(root, *options):
        assert main(["detect", "--root", str(root), *options]) == 0
        return capsys.readouterr()

    return run


def test_json_has_the_promised_fields(detect):
    result = json.loads(detect("rx7900xtx-igpu-ubuntu2404", "--json").out)
    assert (result["schema"], result["system"]["base"], result["kernel"]["version"]) == (1, "noble", "6.8.0")
    assert [[gpu[key] for key in ("target", "name", "pci_address", "integrated")] for gpu in result["gpus"]] == [
        ["gfx1100", "AMD Radeon RX 7900 XTX", "0000:03:00.0", False],
        ["gfx1036", "AMD Radeon Graphics", "0000:06:00.0", True],
    ]


def test_each_card_has_its_own_verdict(detect, tmp_path):
    files = MachineFiles(tmp_path, "bookworm").card("gfx1030").card("gfx1030").card("gfx1201", driver=None)
    files.card(None, device="7fff").card("gfx1030", driver="vfio-pci")
    files.probed(devices={"/dev/dri/renderD129": Device(mode=0o660, group="render", gid=104, accessible=False)})
    gpus = json.loads(detect(files, "--json").out)["gpus"]
    assert [gpu["ready"] for gpu in gpus] == [True, False, False, False, False]
    text = detect(files).out
    assert text.count("not ready") == 4
    assert all(words in text for words in ("newer than these profiles", "gfx1201 needs kernel", "renderD129"))


def test_the_system_is_described(detect, tmp_path):
    files = MachineFiles(tmp_path, "bookworm").package("proxmox-ve").kernel("6.8.12-4-pve", running=False)
    output = detect(files.kernel("6.1.0-37-amd64", "6.1.140"))
    assert output.out.splitlines() == [
        "System:      Debian GNU/Linux 12 (bookworm), Proxmox VE, amd64",
        "Kernel:      6.1.0-37-amd64 (Linux 6.1.140)",
        "Next boot:   6.8.12-4-pve, not the distribution's",
        "GPUs:        no AMD GPU found",
    ]
    assert "--gpu" in output.err


def test_a_damaged_store_does_not_stop_it(detect, tmp_path):
    assert "ready" in detect(MachineFiles(tmp_path).card("gfx1030").write("var/lib/rocmenv/journal.json", "{")).out


def test_a_bad_root_is_bad_input(capsys):
    assert main(["detect", "--json", "--root", ""]) == 2
    assert json.loads(capsys.readouterr().out)["error"]["code"] == "bad-root"


def test_on_this_computer_it_starts_no_program(monkeypatch):
    monkeypatch.setattr("subprocess.Popen", lambda command, **_: pytest.fail(f"started {command}"))
    assert main(["detect", "--json"]) == 0


def test_into_a_pipe_it_imports_neither_typer_nor_rich():
    command = [sys.executable, "-X", "importtime", "-m", "rocmenv", "detect", "--root", "rx580-debian12"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"FORCE_COLOR": ""}, check=True)
    assert "AMD Radeon RX 580 Series  gfx803  0000:03:00.0  amdgpu  ready" in done.stdout
    assert not {line.split()[-1] for line in done.stderr.splitlines()} & {"typer", "rich"}


@pytest.mark.parametrize(("options", "spelt"), [([], r"Zo\xeb"), (["--json"], r"Zo\u00eb")])
def test_a_name_that_the_locale_cannot_spell_is_escaped(tmp_path, options, spelt):
    files = MachineFiles(tmp_path).write("etc/os-release", "NAME=Zoë")
    command = [sys.executable, "-m", "rocmenv", "detect", "--root", str(files), *options]
    environ = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert spelt in subprocess.run(command, capture_output=True, text=True, env=environ, check=True).stdout
