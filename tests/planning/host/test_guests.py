"""A container sees all of its host's cards in /sys, and has the devices of only some."""

import pytest

from rocmenv.planning.rules.suitability import readiness, rejects
from tests.doctor.patients import Files
from tests.planning.plans import install, notes

OPEN = {"mode": 0o660, "group": "render", "gid": 104, "accessible": True}
KFD, DISCRETE, INTEGRATED = "/dev/kfd", "/dev/dri/renderD128", "/dev/dri/renderD129"


def guest(tmp_path, *devices):
    files = Files(tmp_path).card("gfx1100").card("gfx1036").write("run/systemd/container", "lxc\n")
    return files.probed(devices=dict.fromkeys(devices, OPEN))


def ready(files):
    machine = files.read()
    return [gpu.target for gpu in machine.gpus if not rejects(readiness(gpu, machine, files.catalog))]


@pytest.mark.parametrize(("node", "target"), [(INTEGRATED, "gfx1036"), (DISCRETE, "gfx1100")])
def test_only_the_card_that_was_given_is_ready_and_planned_for(node, target, tmp_path):
    files = guest(tmp_path, KFD, node)
    plan = install(files)
    assert ready(files) == [target]
    assert [each.targets for each in plan.environments] == [(target,)]
    assert "was not given to this container" in notes(plan)["gpu-withheld"].message
    assert files.problems() == {}


def test_the_other_card_is_only_a_target_to_compile_for(tmp_path):
    assert "compile-only" in notes(install(guest(tmp_path, KFD, INTEGRATED), "gfx1100"))


def test_a_card_whose_compute_node_a_cgroup_hides_is_left_out_too(tmp_path):
    files = guest(tmp_path, KFD, INTEGRATED).remove("sys/class/kfd/kfd/topology/nodes/1/properties")
    files.write("sys/bus/pci/devices/0000:03:00.0/drm/renderD128/dev")
    assert install(files).environments[0].targets == ("gfx1036",)


@pytest.mark.parametrize(("devices", "missing"), [((KFD,), DISCRETE), ((DISCRETE,), KFD)])
def test_a_guest_that_can_use_no_card_is_told_which_device_it_lacks(devices, missing, tmp_path):
    files = guest(tmp_path, *devices)
    assert ready(files) == []
    assert [each.file for each in files.problems()["container-device-access"].evidence] == [missing]
    assert install(files).environments[0].targets == ("gfx1100",)


def test_a_dev_without_any_card_differs_from_one_that_was_not_captured(tmp_path):
    files = guest(tmp_path)
    assert ready(files) == ["gfx1100", "gfx1036"]
    assert ready(files.write("dev/null")) == []
