"""Bundles of environments on the host, imported where there is no route to anywhere. AMD's servers are stand-ins."""

import json

import pytest

from tests.lab import images, journey
from tests.lab.amd import apt_state, pointed_at
from tests.lab.fleet import DEBIAN_13_SSH, Controller, statuses
from tests.lab.layers import DEBIAN_12, DEBIAN_13
from tests.lab.shell import USER
from tests.lab.simulated.cards import plug
from tests.standins.workloads import StandInWithWorkloads

pytestmark = pytest.mark.exhaustive

RUNTIME = "--gpu gfx1030 --usecase runtime --no-host --yes"


@pytest.fixture(scope="module")
def bundles(module_lab, tmp_path_factory):
    """A directory with `debian`, `amd` and `wheels`."""
    directory = tmp_path_factory.mktemp("bundles")
    directory.chmod(0o755)
    host = module_lab(DEBIAN_13)
    with StandInWithWorkloads() as amd:
        as_root, as_user = pointed_at(amd, host), pointed_at(amd, host, user=USER)
        for name, channel in {"debian": "distro", "amd": "amd"}.items():
            as_root(f"install {RUNTIME} --channel {channel} --name {name}")
            as_user(f"export {name} /var/tmp/{name}")
            as_root(f"uninstall {name} --yes")
        as_user("install --gpu gfx1100 --with pytorch --no-host --yes --name wheels")
        as_user("export wheels /var/tmp/wheels")
    for name in ("debian", "amd", "wheels"):
        (directory / name).write_bytes(host.path(f"/var/tmp/{name}").read_bytes())
    return directory


@pytest.fixture
def offline(lab, bundles):
    return lambda layer: lab(layer, private_network=True, shortcuts=False, share={"/media/stick": bundles})


def test_amds_packages_leave_no_source_behind_and_uninstall_restores_all(offline):
    host = offline(DEBIAN_13)
    before = apt_state(host)
    host.run("rocmenv import /media/stick/amd --no-host --yes")
    assert "10.1.0" in host.run("rocmenv run -- rocminfo", user=USER).stdout
    assert apt_state(host)["sources"] == before["sources"]
    assert journey.ask(host, "import", "/media/stick/amd", "--no-host", "--yes")["changed"] is False
    host.run("rocmenv uninstall amd --yes")
    assert apt_state(host) == before


def test_a_users_wheels_move_to_the_machines_store_with_their_workload(offline):
    host = offline(DEBIAN_13)
    host.run("rocmenv import /media/stick/wheels --name shared --yes")
    assert (
        host.run(f"grep -rIl /home/{USER} /var/lib/rocmenv/venvs /var/lib/rocmenv/workloads", check=False).stdout == ""
    )
    shown = images.inside(host, "hipcc; pip --version; python -c 'import torch; print(torch.__version__)'").stdout
    assert shown.count("/var/lib/rocmenv/venvs/shared-10.1.0/") >= 2
    assert shown.endswith("+rocm10.1.0\n")
    assert journey.ask(host, "install", "--gpu", "gfx1100", "--name", "shared", "--no-host", "--dry-run")["steps"] == []


def test_another_system_is_refused(offline):
    refused = offline(DEBIAN_12).run("rocmenv import /media/stick/debian --yes --json", check=False)
    assert (refused.returncode, json.loads(refused.stdout)["error"]["code"]) == (3, "wrong-system")


def test_a_fleet_is_sent_debians_real_packages(lab, bundles, tmp_path_factory):
    controller = Controller(tmp_path_factory.mktemp("c"))
    host = lab(DEBIAN_13_SSH, rocmenv=False, private_network=True, shortcuts=False)
    controller.add("a", host, rocmenv_environments=[{"bundle": str(bundles / "debian")}], rocmenv_users=[USER])
    plug(host, "gfx1030")
    assert host.read("/proc/net/route").count("\n") <= 1
    assert statuses(controller.ask("apply", "--yes")) == {"a": "changed"}
    assert images.gpus_listed(host) == ["gfx1030"]
    assert host.run("find /var/lib/rocmenv -name 'incoming*' -o -name '*.deb'").stdout == ""
    assert statuses(controller.ask("apply", "--yes")) == {"a": "unchanged"}
