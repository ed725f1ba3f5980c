"""A kernel must have amdgpu, and a new one must have every module that the old one had."""

import pytest

from rocmenv.machine.archive import pack_archive
from rocmenv.machine.capture import Recorder, capture
from rocmenv.machine.locate import open_root
from rocmenv.machine.read import read_machine
from rocmenv.planning.rules.suitability import readiness
from rocmenv.planning.steps import InstallPackages
from tests.doctor.patients import HALF_CONFIGURED, Files
from tests.planning.plans import install, notes, packages, refusal, steps_of, written

OWNER = "host:kernel"
GA = "5.15.0-90-generic"
NOBLE = "6.8.0-90-generic"
HWE = "linux-generic-hwe-22.04"


def jammy(tmp_path, *added):
    return Files(tmp_path, "jammy").card("gfx1030").modules(GA, *added)


def cloud(tmp_path, system, release, version=None):
    files = Files(tmp_path, system, kernel=None).kernel(release, version)
    return files.modules(release, amdgpu=False).card("gfx1030", driver=None)


def host_plan(files, **request):
    return install(files, environments=False, **request)


@pytest.mark.parametrize("module", ["nvidia-535", "nvidia-570-server-open", "iwlwifi", "ipu6"])
def test_a_prebuilt_module_comes_along(module, tmp_path):
    files = jammy(tmp_path, f"kernel/{module}/it.ko").package(f"linux-modules-{module}-{GA}")
    files.package(f"linux-modules-extra-{GA}").package(f"linux-modules-{GA}").package(f"linux-tools-{GA}")
    plan = host_plan(files)
    assert packages(plan, OWNER) == [HWE, f"linux-modules-{module}-generic-hwe-22.04"]
    assert steps_of(plan, InstallPackages)[-1].must_bring == (f"*modules-{module.split('-')[0]}*-{{kernel}}",)


def test_the_module_of_a_kernel_that_is_out_of_use_is_left_behind(tmp_path):
    files = jammy(tmp_path).kernel("5.15.0-60-generic", running=False)
    files.package("linux-modules-nvidia-470-5.15.0-60-generic").package(f"linux-modules-nvidia-535-{GA}")
    assert packages(host_plan(files), OWNER) == [HWE, "linux-modules-nvidia-535-generic-hwe-22.04"]


@pytest.mark.parametrize(
    "path", ["kernel/drivers/video/nvidia.ko", "misc/vmmon.ko", "extra/lustre.ko.xz", "updates/mlx5_core.ko.zst"]
)
def test_a_module_that_nothing_would_bring_stops_the_plan(path, tmp_path):
    files = jammy(tmp_path, path)
    error = refusal(files)
    assert error.code == "kernel-blocked"
    assert f"would lack {path.split('/')[-1].split('.')[0]}.ko, which {GA} has" in error.message
    assert packages(host_plan(files, keep_kernel=True), OWNER) == []


@pytest.mark.parametrize("package", ["nvidia-kernel", "zfs-modules", "linux-vendor-modules"])
def test_a_package_that_was_built_for_this_kernel_alone_stops_the_plan(package, tmp_path):
    files = Files(tmp_path, "bookworm").card("gfx1100").package(f"{package}-6.1.0-50-amd64")
    assert f"would lack {package}," in refusal(files).message


def test_virtualbox_gets_the_headers_to_build_its_own(tmp_path):
    plan = host_plan(jammy(tmp_path, "misc/vboxguest.ko", "misc/vboxsf.ko"))
    assert packages(plan, OWNER) == [HWE, "linux-headers-generic-hwe-22.04"]
    assert "vboxguest, vboxsf" in notes(plan)["module-rebuild"].message


def test_a_kernel_that_waits_for_the_reboot_without_the_module_is_warned_of(tmp_path):
    files = jammy(tmp_path).package(f"linux-modules-nvidia-535-{GA}").kernel("hwe", running=False)
    assert "it lacks nvidia" in notes(host_plan(files))["module-lost"].message
    assert "module-lost" not in notes(host_plan(files.package(f"linux-modules-nvidia-580-{NOBLE}")))


@pytest.mark.parametrize("path", ["updates/dkms/r8125.ko", "kernel/drivers/net/r8125.ko.zst"])
def test_the_kernels_own_modules_and_those_of_dkms_stop_nothing(path, tmp_path):
    files = jammy(tmp_path, path).dkms("r8125", built_for=[GA])
    assert packages(host_plan(files), OWNER) == [HWE, "linux-headers-generic-hwe-22.04"]


def test_without_dpkgs_list_what_is_outside_the_kernels_own_directory_was_added(tmp_path):
    files = jammy(tmp_path, "extra/lustre.ko").remove("var/lib/dpkg/info")
    assert files.read().boot.running.added_modules == ("extra/lustre.ko",)


def test_a_kernel_that_is_only_recommended_is_not_taken_at_a_modules_cost(tmp_path):
    files = Files(tmp_path, "bookworm").card("gfx90c")
    assert packages(host_plan(files), OWNER)
    plan = host_plan(files.modules("6.1.0-50-amd64", "misc/vmmon.ko"))
    assert packages(plan, OWNER) == []
    assert "vmmon.ko" in notes(plan)["kernel-kept"].message


def test_an_installed_kernel_is_not_put_first_at_a_modules_cost(tmp_path):
    files = cloud(tmp_path, "trixie", "6.12.117+deb13-cloud-amd64", "6.12.117").kernel("stock", running=False)
    assert written(host_plan(files))
    files.modules("6.12.117+deb13-cloud-amd64", "extra/efa.ko", amdgpu=False)
    assert "efa.ko" in refusal(files).message


def test_a_report_keeps_the_answers_and_not_the_list_of_every_module(tmp_path):
    files = jammy(tmp_path / "machine", "kernel/drivers/video/nvidia.ko").kernel(NOBLE, running=False)
    files.modules(NOBLE, amdgpu=False)
    nodes, _ = capture(files.catalog, Recorder(open_root(str(files))))
    (tmp_path / "report.tar.gz").write_bytes(pack_archive(nodes))
    kernels = read_machine(files.catalog, str(tmp_path / "report.tar.gz")).boot.installed
    assert [(each.has_amdgpu, each.added_modules) for each in kernels] == [
        (True, ("kernel/drivers/video/nvidia.ko",)),
        (False, ()),
    ]
    assert not any(b"ext4" in (node.content or b"") for node in nodes.values())


def test_a_kernel_whose_modules_cannot_be_seen_is_not_blamed(tmp_path):
    files = Files(tmp_path, "noble").card("gfx1030", driver=None)
    assert files.read().boot.running.has_amdgpu is None
    assert packages(host_plan(files), OWNER) == []


def test_a_driver_that_is_built_in_counts(tmp_path):
    files = cloud(tmp_path, "noble", NOBLE)
    files.write(f"lib/modules/{NOBLE}/modules.builtin", "kernel/drivers/gpu/drm/amd/amdgpu/amdgpu.ko\n")
    assert files.read().boot.running.has_amdgpu


def test_a_guests_own_files_say_nothing_of_its_hosts_kernel(tmp_path):
    assert cloud(tmp_path, "noble", NOBLE).in_container().read().boot.running.has_amdgpu is None


def test_detect_and_doctor_name_the_kernel_and_not_passthrough(tmp_path):
    files = cloud(tmp_path, "noble", NOBLE)
    machine = files.read()
    assert [note.id for note in readiness(machine.gpus[0], machine, files.catalog)] == ["kernel-lacks-driver"]
    assert list(files.problems()) == ["kernel-lacks-driver"]


@pytest.mark.parametrize(
    ("release", "metapackage", "following"),
    [
        (NOBLE, "linux-image-virtual", ["linux-generic"]),
        ("6.14.0-33-generic", "linux-image-virtual-hwe-24.04", ["linux-generic-hwe-24.04"]),
        ("6.8.0-1040-aws", "linux-image-aws-lts-24.04", ["linux-modules-extra-aws-lts-24.04"]),
        ("6.14.0-1012-azure", "linux-image-azure", ["linux-modules-extra-azure"]),
        (NOBLE, "bash", []),
    ],
)
def test_ubuntus_cloud_kernel_gets_the_rest_of_its_modules(release, metapackage, following, tmp_path):
    plan = host_plan(cloud(tmp_path, "noble", release).package(metapackage))
    assert packages(plan, OWNER) == [f"linux-modules-extra-{release}", *following]
    assert plan.host.reboot
    assert ("kernel-updates-lack-driver" in notes(plan)) == (not following)


def test_a_box_without_a_card_is_given_a_driver_for_the_one_that_is_named(tmp_path):
    files = Files(tmp_path, "noble", kernel=None).kernel(NOBLE).modules(NOBLE, amdgpu=False)
    assert packages(install(files, "gfx1030"), OWNER) == [f"linux-modules-extra-{NOBLE}"]


@pytest.mark.parametrize("release", [GA, "5.15.0-1080-kvm"])
def test_a_cloud_kernel_that_is_too_old_as_well_is_succeeded(release, tmp_path):
    assert packages(host_plan(cloud(tmp_path, "jammy", release)), OWNER) == [HWE]


@pytest.mark.parametrize(
    ("system", "release", "package"),
    [
        ("trixie", "6.12.117+deb13-cloud-amd64", "linux-image-amd64"),
        ("trixie", "6.12.200+deb13-cloud-amd64", "linux-image-amd64"),
        ("bookworm", "6.12.95+deb12-cloud-amd64", "linux-image-amd64/bookworm-backports"),
    ],
)
def test_debians_cloud_kernel_gets_the_full_one_beside_it(system, release, package, tmp_path):
    plan = host_plan(cloud(tmp_path, system, release, release.partition("+")[0]))
    assert packages(plan, OWNER) == [package]
    assert steps_of(plan, InstallPackages)[-1].protect == (f"linux-image-{release}",)


def test_the_memory_limit_is_set_under_each_name_that_amds_driver_gives_ttm(tmp_path):
    files = Files(tmp_path, "noble", kernel="hwe").card("gfx1151").memory(128)

    def modules(**request):
        text = written(host_plan(files, apu_memory_gib=96, **request))["/etc/modprobe.d/rocmenv-apu-memory.conf"]
        assert all(line.endswith(" pages_limit=25165824") for line in text.splitlines()[1:])
        return [line.split()[1] for line in text.splitlines()[1:]]

    assert modules() == ["ttm"]
    files.amd_driver()
    assert modules() == ["ttm", "amdttm", "amd_ttm"]
    assert modules(driver="in-tree") == ["ttm"]

    files.write("etc/modprobe.d/mine.conf", "options amd-ttm pages_limit=1\n")
    assert "already set to 1" in notes(host_plan(files, apu_memory_gib=96))["module-option-kept"].message


def test_after_a_failed_build_of_amds_driver_the_hint_is_the_doctor(tmp_path):
    files = Files(tmp_path, "noble").card("gfx1030").package("other", status=HALF_CONFIGURED)
    assert "dpkg --configure -a" in refusal(files).hint
    assert refusal(files.amd_driver([], status=HALF_CONFIGURED)).hint == "rocmenv doctor --fix"
    assert files.problems()["dkms-build-failed"].fixable
