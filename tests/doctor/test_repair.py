"""What `doctor --fix` plans, and what a rollback makes of it. tests/integration/test_repair.py applies such plans."""

import pytest

from rocmenv.errors import RefusedError
from rocmenv.planning.commands.rollback import plan_rollback
from rocmenv.planning.host.driver_removal import FAILED_DRIVER
from rocmenv.planning.steps import DeviceGroups, InstallPackages, SetAside
from tests.doctor.patients import AMD, HALF_CONFIGURED, Files
from tests.planning.plans import context, install, notes, packages, steps_of


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path, "noble").card("gfx1030")


def roles(plan):
    return [step.__struct_config__.tag for step in plan.steps]


def set_aside(plan):
    return {step.path: step.lines for step in steps_of(plan, SetAside)}


def half_broken(files):
    files.rocm().source().source("amdgpu/6.4.1/ubuntu", name="amdgpu").amd_driver([], status=HALF_CONFIGURED)
    files.link("/var/lib/dkms/amdgpu/6.7.0/source", "/usr/src/gone")
    return files.write("/etc/modprobe.d/a.conf", "blacklist pcspkr\nblacklist amdgpu\n")


def test_a_healthy_machine_and_a_shell_file_are_left_alone(files):
    assert files.rocm().source().bashrc("export HSA_OVERRIDE_GFX_VERSION=9.0.0").repairs().steps == ()


def test_a_half_broken_machine_is_mended_in_an_order_that_works(files):
    plan = half_broken(files).repairs()
    assert roles(plan) == ["set_aside", "set_aside", "finish_dpkg", "remove_driver", "set_aside", "prepare_boot"]
    assert set_aside(plan) == {
        "/var/lib/dkms/amdgpu/6.7.0": (),
        "/etc/modprobe.d/a.conf": (2,),
        "/etc/apt/sources.list.d/amdgpu.list": (),
    }
    assert (plan.host.remove, plan.host.reboot) == (("amdgpu-dkms", "amdgpu-dkms-firmware"), True)
    assert "--remove rocm" in notes(plan)["offer-rocm"].message


def test_only_limits_the_repairs(files):
    assert set_aside(half_broken(files).repairs("driver-load-blocked")) == {"/etc/modprobe.d/a.conf": (2,)}


def test_the_distributions_firmware_takes_the_place_of_amds(tmp_path):
    files = Files(tmp_path, "trixie", firmware=None).card("gfx1030").amd_driver([], status=HALF_CONFIGURED)
    for name in files.catalog.targets["gfx1030"].chips[0].firmware.files:
        files.write(f"/lib/firmware/updates/amdgpu/{name}")
    assert packages(files.repairs(), "host:firmware") == ["firmware-amd-graphics"]


def test_a_driver_stays_if_no_kernel_could_do_without_it(tmp_path):
    files = Files(tmp_path, "bookworm", firmware="backports").card("gfx1100").amd_driver()
    files.kernel("6.1.0-99-amd64", "6.1.200", running=False)
    assert "dkms-build-failed" in files.problems()
    assert files.repairs().steps == ()


def test_removing_rocm_takes_its_release_and_nothing_else(files):
    files.rocm().source().package("half", "1.12.0.60401-83~24.04").package("tzdata", "2025.20250-1")
    files.package("amdgpu-install", "6.4.60401-83~24.04").package("libdrm-amdgpu-amdgpu1", "1:2.4.60401-83~24.04")
    plan = files.repairs(remove=["rocm"])
    assert plan.host.remove == ("half", "hsa-rocr", "rocblas", "rocm-core")
    assert roles(plan) == ["remove_packages", "set_aside"]


def test_what_no_source_could_bring_back_is_copied_first(files):
    assert roles(files.rocm().repairs(remove=["rocm"])) == ["keep_packages", "remove_packages"]


def test_other_sources_in_the_same_file_stay(files):
    files.write(
        "/etc/apt/sources.list.d/a.list", f"deb http://x.example y z\n\ndeb {AMD}/amdgpu/7.2/ubuntu noble main\n"
    )
    stanza = "Types: deb\nURIs: {}\nSuites: noble\nComponents: main\n\n"
    files.write(
        "/etc/apt/sources.list.d/b.sources",
        stanza.format("http://y.example") + stanza.format(f"{AMD}/graphics/7.2.2/ubuntu"),
    )
    plan = files.repairs()
    assert set_aside(plan) == {"/etc/apt/sources.list.d/a.list": (3,)}
    assert "b.sources" in notes(plan)["source-kept"].message


def test_people_and_services_join_the_groups(files):
    plan = files.service(member=False).devices().repairs()
    assert {step.user: step.join for step in steps_of(plan, DeviceGroups)} == {
        "ada": ("render", "video"),
        "ollama": ("render",),
    }


def test_missing_headers_are_installed(files):
    plan = files.rocm().write("/usr/lib/gcc/x86_64-linux-gnu/14/crtbegin.o").repairs()
    assert plan.host.install == ("libstdc++-14-dev",)


def test_it_is_refused_without_sudo(files):
    with pytest.raises(RefusedError, match="needs root"):
        half_broken(files).probed(privilege="none").repairs()


def test_an_interrupted_repair_still_rebuilds_the_initramfs(files):
    run = {"id": "1", "action": "repair", "title": "repair this machine", "time": "2026", "state": "started"}
    run["packages"] = {"amdgpu-dkms": {"before": "1", "after": None, "owner": FAILED_DRIVER}}
    assert roles(files.journal({"runs": [run]}).repairs()) == ["prepare_boot"]
    assert roles(files.journal({"runs": [run | {"state": "done"}]}).repairs()) == []


def test_a_replaced_pytorch_is_restored_in_our_own_environment(files):
    (record,) = install(files, workloads=("pytorch",)).environments
    files.record(record).write(f"{record.prefix}/bin/hipcc")
    files.torch(record.variables["VIRTUAL_ENV"], "2.9.0+cu128", cuda="12.8")
    assert files.problems()["torch-wrong-build"].fixable
    assert [step.summary for step in files.repairs().steps] == ["Restore the ROCm builds of pytorch"]


def test_a_pytorch_that_the_user_put_beside_another_workload_replaced_nothing(files):
    (record,) = install(files, workloads=("iree",)).environments
    files.record(record).torch(record.variables["VIRTUAL_ENV"], "2.9.0+cpu")
    assert ("torch-wrong-build" in files.problems(), files.repairs().steps) == (False, ())


def test_a_rollback_puts_files_back_and_leaves_a_failed_driver_out(files):
    run = {"id": "1", "action": "repair", "title": "repair this machine", "time": "2026", "state": "done"}
    run["packages"] = {"amdgpu-dkms": {"before": "1", "after": None, "owner": FAILED_DRIVER}}
    run["set_aside"] = {"/etc/modprobe.d/a.conf": {"kept": "/store/a.conf", "owner": "host:module-options"}}
    plan = plan_rollback(context(files.journal({"runs": [run]})))
    assert roles(plan) == ["put_back", "prepare_boot"]
    assert any("amdgpu-dkms will not come back" in note.message for note in plan.notes)


@pytest.mark.parametrize("name", ["amdgpu", "amdgpu-proprietary"])
def test_another_component_of_a_source_is_no_duplicate(files, name):
    line, directory = f"deb {AMD}/amdgpu/6.4.1/ubuntu noble", "/etc/apt/sources.list.d"
    files.write(f"{directory}/amdgpu.list", f"{line} main\n")
    files.write(f"{directory}/{name}.list", (f"{line} main\n" if name == "amdgpu" else "") + f"{line} proprietary\n")
    assert (files.problems(), files.repairs().steps) == ({}, ())


def test_a_repeated_component_is_disabled_on_its_own_line(files):
    line, path = f"deb {AMD}/amdgpu/6.4.1/ubuntu noble main", "/etc/apt/sources.list.d/amdgpu.list"
    assert set_aside(files.write(path, f"{line} proprietary\n{line}\n").repairs()) == {path: (2,)}


def test_a_workloads_missing_package_is_found_and_the_remedy_brings_it_back(files):
    (record,) = install(files, workloads=("vulkan",)).environments
    finding = files.record(record).problems()["environment-broken"]
    assert (finding.remedy, "glslc" in finding.evidence[0].text) == (
        "rocmenv install --gpu gfx1030 --name gfx1030",
        True,
    )
    assert "glslc" in install(files, "gfx1030", name="gfx1030").steps[0].package_set.names


def test_the_remedy_for_a_bad_key_of_our_own_fetches_it_again(files):
    plan = install(files, release="6.4.1", name="work")
    (step,) = (each for each in steps_of(plan, InstallPackages) if each.package_set.keys)
    (key,) = step.package_set.keys
    own = step.package_set.files | {key: "<html>"}
    for path, text in own.items():
        files.write(path, text)
    for name in step.package_set.names:
        files.package(name)
    files.record(*plan.environments).journal({"files": {path: [step.owner] for path in own}})
    assert (
        files.problems()["apt-source-broken"].remedy == f"sudo rm -f {key} && rocmenv install --gpu gfx1030 --name work"
    )
    assert key in steps_of(install(files.remove(key), "gfx1030", name="work"), InstallPackages)[0].package_set.keys


@pytest.mark.parametrize(("option", "is_broken"), [("trusted=yes", False), ("trusted=no", True)])
def test_a_trusted_source_needs_no_key(files, option, is_broken):
    files.write("/etc/apt/trusted.gpg.d/other.gpg")
    files.write("/etc/apt/sources.list.d/amdgpu.list", f"deb [{option}] {AMD}/amdgpu/6.4.1/ubuntu noble main\n")
    assert bool(files.repairs().steps) == is_broken
