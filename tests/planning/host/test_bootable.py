"""Images that another machine will boot."""

import pytest

from rocmenv.fleet.plan import requests_for
from rocmenv.fleet.variables import read_variables
from rocmenv.planning.steps import PrepareBoot
from tests.machines import MachineFiles, shipped_catalog
from tests.planning.plans import install, notes, packages, refusal, steps_of, written


@pytest.fixture(params=["docker", "buildkit"])
def image(request, tmp_path):
    files = MachineFiles(tmp_path, "bookworm", kernel=None, firmware=None).remove("etc/default/grub")
    files.kernel("6.14.0-1012-azure", installed=False)
    return files.in_container() if request.param == "docker" else files


def bake(files, *targets, **request):
    return install(files, *targets, bootable=True, environments=False, **request)


def test_without_the_option_the_plan_says_why_no_kernel_comes(image):
    plan = install(image, "gfx1100", environments=False)
    assert packages(plan, "host:kernel") == []
    assert "add --bootable" in notes(plan)["not-booted-here"].message


@pytest.mark.parametrize(
    ("target", "kernel"), [("gfx1100", "linux-image-amd64/bookworm-backports"), ("gfx1030", "linux-image-amd64")]
)
def test_the_image_gets_the_first_kernel_that_suits_and_firmware_and_no_reboot(image, target, kernel):
    plan = bake(image, target)
    assert packages(plan, "host:kernel") == [kernel]
    assert packages(plan, "host:firmware")
    assert not plan.host.reboot
    assert [step.reboot_due for step in steps_of(plan, PrepareBoot)] == [False]
    assert "not-booted-here" not in notes(plan)


def test_the_images_own_kernel_is_judged(image):
    image.firmware("backports").firmware_for("gfx1100").kernel("stock", running=False)
    assert packages(bake(image, "gfx1100"), "host:kernel") == ["linux-image-amd64/bookworm-backports"]
    assert bake(image.kernel("backports", running=False), "gfx1100").steps == ()


def test_the_builders_card_memory_and_command_line_play_no_part(image):
    image.card("gfx1030").memory(4).write("proc/cmdline", "ttm.pages_limit=1\n")
    plan = bake(image, "gfx1103", apu_memory_gib=48)
    assert packages(plan, "host:kernel")
    assert "pages_limit=12582912" in written(plan)["/etc/modprobe.d/rocmenv-apu-memory.conf"]
    assert "--gpu" in refusal(image, bootable=True).hint


def test_an_image_that_boots_a_kernel_from_elsewhere_gets_only_firmware(image):
    plan = bake(image, "gfx1100", keep_kernel=True)
    assert plan.host.install == ("firmware-amd-graphics",)
    assert "this image has no kernel, and gets none" in notes(plan)["kernel-kept"].message


def test_a_guest_at_work_is_not_told_about_images(tmp_path):
    assert "not-booted-here" not in notes(install(MachineFiles(tmp_path).card("gfx1030").in_container()))


def test_an_inventory_can_ask_for_it():
    variables = {"rocmenv_bootable": "yes"}
    (request,) = requests_for(read_variables(variables, variables.get, "."), shipped_catalog())
    assert request.bootable
