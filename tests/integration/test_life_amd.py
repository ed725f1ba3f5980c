"""AMD's releases, from the stand-in, through a real upgrade from Debian 12 to 13."""

import json

import pytest

from tests.lab import life
from tests.lab.amd import CARD, pointed_at
from tests.lab.host import VENV
from tests.lab.layers import DEBIAN_12
from tests.standins.workloads import StandInWithWorkloads

# AMD builds the first for Debian 12 alone, and the second for both.
RELEASES = {"old": "6.3.3", "new": "7.2.4"}


def findings(rocmenv):
    found = json.loads(rocmenv("doctor --json", check=False).stdout)["findings"]
    return {each["id"]: each for each in found if each["severity"] != "info"}


@pytest.mark.exhaustive
def test_a_release_without_packages_for_debian_13_stays_and_another_changes_its_source(lab):
    with StandInWithWorkloads() as amd:
        host = lab(DEBIAN_12, **life.host_options())
        rocmenv = pointed_at(amd, host)
        for name, release in RELEASES.items():
            rocmenv(f"install {CARD} --rocm {release} --usecase runtime --name {name}")
        rocmenv("install --gpu gfx906 --with pytorch --name torch --no-host --yes")
        rocmenv(f"run --env torch -- {VENV}/bin/uv pip install {life.ADDED_WHEEL}")
        life.full_upgrade(host)
        life.reinstall_rocmenv(host)

        found = findings(rocmenv)
        assert len(found["apt-source-outdated"]["evidence"]) == len(RELEASES)
        assert "old holds AMD's ROCm 6.3.3, which has no packages" in str(found["environment-outdated"])
        assert "torch has a virtual environment for Python 3.11" in str(found["environment-outdated"])
        refused = rocmenv("export old /tmp/bundle", check=False)
        assert (refused.returncode, "rocmenv upgrade old" in refused.stderr) == (3, True)

        rocmenv(f"install {CARD}")

        sources = host.run("cat /etc/apt/sources.list.d/rocmenv-*").stdout
        assert ("7.2.4" in sources, "noble" in sources, "6.3.3" in sources, "jammy" in sources) == (
            True,
            True,
            False,
            False,
        )
        assert host.run("apt-get update --quiet").stderr == ""
        for name, release in RELEASES.items():
            assert f"rocminfo {release}" in rocmenv(f"run --env {name} -- rocminfo").stdout
        assert rocmenv(f"run --env torch -- python -c 'import torch, {life.ADDED_WHEEL}'").stderr == ""
        assert not json.loads(rocmenv(f"install {CARD} --json").stdout)["changed"]
        [left] = findings(rocmenv).values()
        assert (left["severity"], left["remedy"]) == ("warning", "rocmenv upgrade old")

        rocmenv("upgrade old --rocm 7.1.1 --yes")
        assert "rocminfo 7.1.1" in rocmenv("run --env old -- rocminfo").stdout
        assert findings(rocmenv) == {}
