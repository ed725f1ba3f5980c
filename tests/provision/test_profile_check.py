import json
import os
from pathlib import Path

import pytest
from msgspec.structs import replace

from rocmenv.catalog.load import load_catalog
from rocmenv.catalog.releases import Repository
from rocmenv.cli.app import main
from rocmenv.provision.profile_check import find_differences
from tests.standins.server import dead_address


def differences(*subjects):
    return {(each.part, each.message) for each in find_differences(subjects, lambda: None)}


@pytest.mark.slow
def test_every_profile_matches_the_stand_in(amd, capsys):
    assert main(["profiles", "--check", "--json"]) == 0
    catalog = load_catalog()
    subjects = [each for each in catalog.releases.values() if each.channel == "amd"] + list(catalog.drivers)
    assert json.loads(capsys.readouterr().out) == {"schema": 1, "checked": len(subjects), "differences": []}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"packages": {"runtime": ("rocm-hip-sdk7.2", "cmake")}}, "it has no package rocm-hip-sdk7.2"),
        ({"origin": "amd"}, "its Origin is not amd"),
        ({"systems": {"trixie": Repository(url="https://repo.radeon.com/rocm/apt/7.2.0", suite="noble")}}, "404"),
    ],
)
def test_a_wrong_profile_is_noticed(amd, change, said):
    release = load_catalog().releases["7.2.0"]
    assert differences(release) == set()
    assert {said in message for _, message in differences(replace(release, **change))} == {True}


@pytest.mark.slow
def test_targets_and_versions_are_compared_both_ways(amd):
    release = load_catalog().releases["10.1.0"]
    release = replace(release, systems={"trixie": release.systems["trixie"]})
    found = differences(replace(release, targets=("gfx906", *release.targets[1:])))
    assert found == {
        ("trixie", "it has no package amdrocm-core-dev10.1-gfx906, amdrocm-core-sdk10.1-gfx906, amdrocm10.1-gfx906"),
        ("trixie", "it has packages for gfx908, which the profile lacks"),
        ("wheels", "it has no version 10.1.0 of rocm-sdk-device-gfx906"),
    }
    assert {message[:24] for _, message in differences(replace(release, rocm="10.1.1"))} == {"it has no version 10.1.1"}


@pytest.mark.slow
def test_a_changed_key_is_listed_once_for_all_its_releases(amd, capsys):
    Path(os.environ["ROCMENV_PROFILES"], "amd-legacy.yaml").unlink()
    assert main(["profiles", "gfx803", "--check"]) == 1
    [row] = capsys.readouterr().out.splitlines()[1:]
    assert row.startswith("5.2.0 and 15 more")
    assert "not the signing key CA8BB4727A47B4D09B4EE8969386B48A1A693C5C" in row


def test_with_no_network_everything_differs(amd, monkeypatch, capsys):
    with dead_address() as mirror:
        monkeypatch.setenv("ROCMENV_MIRROR", mirror)
        assert main(["profiles", "--check"]) == 1
    out, err = capsys.readouterr()
    assert "connection refused" in out
    assert err.startswith("0 of ")
