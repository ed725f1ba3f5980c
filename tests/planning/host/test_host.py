import re
import tempfile

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from rocmenv.catalog.base import Range
from rocmenv.errors import RefusedError
from rocmenv.formats.journal import Journal
from rocmenv.planning.commands.install import plan_install
from rocmenv.planning.host.guards import date_patterns, kernel_patterns
from rocmenv.planning.steps import DeviceGroups, InstallPackages, PrepareBoot
from tests.machines import ARCHIVE, BOOT_ID, MachineFiles, shipped_catalog
from tests.planning.plans import USER, context, install, notes, packages, refusal, steps_of, written

SYSTEMS = ("bookworm", "trixie", "forky", "jammy", "noble", "resolute")
# What a machine on its stock kernel and firmware is given: K a kernel, F firmware, - nothing. X is a refusal.
EXPECTED = {
    "gfx601": "X X X X X X",
    "gfx701": "- - - K - -",
    "gfx803": "- - - K - -",
    "gfx900": "- - - K - -",
    "gfx90c": "K - - K K -",
    "gfx90a": "- - - K - -",
    "gfx942": "KF - - K K -",
    "gfx950": "X KF - X K -",
    "gfx1010": "- - - K - -",
    "gfx1030": "- - - K - -",
    "gfx1036": "K - - K K -",
    "gfx1100": "KF - - K - -",
    "gfx1103": "KF - - K K -",
    "gfx1151": "X K - X K -",
    "gfx1201": "X K - X K -",
}


def host_only(files, *targets, **request):
    return install(files, *targets, environments=False, **{"driver": "in-tree", **request})


@pytest.mark.parametrize(
    ("target", "system", "expected"),
    [(target, *pair) for target, row in EXPECTED.items() for pair in zip(SYSTEMS, row.split(), strict=True)],
)
def test_each_generation_on_each_system(tmp_path, target, system, expected):
    try:
        plan = host_only(MachineFiles(tmp_path, system).card(target, kfd=False))
        got = ("K" if packages(plan, "host:kernel") else "") + ("F" if packages(plan, "host:firmware") else "") or "-"
        assert plan.host.reboot == (got != "-" or target == "gfx701")
    except RefusedError:
        got = "X"
    assert got == expected


def test_rdna_3_on_debian_12_gets_backports_and_keeps_the_old_kernel(tmp_path):
    plan = host_only(MachineFiles(tmp_path, "bookworm").card("gfx1100"))
    firmware, kernel = steps_of(plan, InstallPackages)
    assert firmware.package_set.packages == ("firmware-amd-graphics/bookworm-backports",)
    assert kernel.package_set.packages == ("linux-image-amd64/bookworm-backports",)
    assert kernel.protect == ("linux-image-6.1.0-50-amd64",)
    assert isinstance(plan.steps[2], PrepareBoot)
    assert plan.host.install == ("firmware-amd-graphics", "linux-image-amd64")


def test_strix_halo_on_debian_12_is_refused_with_the_way_out(tmp_path):
    error = refusal(MachineFiles(tmp_path, "bookworm"), "gfx1151")
    assert error.code == "no-suitable-kernel"
    assert "Debian 13" in error.hint


@pytest.mark.parametrize(
    ("release", "changes"),
    [("6.17.0-19-generic", False), ("6.17.0-14-generic", True), ("6.14.0-1018-oem", False), ("6.14.0-1011-oem", True)],
)
def test_ubuntus_backported_fixes_count(tmp_path, release, changes):
    files = MachineFiles(tmp_path, "noble", kernel=None).kernel(release).card("gfx1151")
    assert packages(host_only(files), "host:kernel") == (["linux-generic-hwe-24.04"] if changes else [])


@pytest.mark.parametrize(("version", "changes"), [("6.12.12", True), ("6.12.19", False)])
def test_a_known_bad_range_brings_the_stock_update(tmp_path, version, changes):
    files = MachineFiles(tmp_path, kernel=None).kernel(f"{version}-amd64").card("gfx803")
    assert packages(host_only(files), "host:kernel") == (["linux-image-amd64"] if changes else [])


def test_a_bad_kernel_that_boots_next_counts_although_the_running_one_is_good(tmp_path):
    files = MachineFiles(tmp_path).kernel("6.13.4-amd64", running=False).card("gfx803")
    assert packages(host_only(files), "host:kernel") == ["linux-image-amd64/trixie-backports"]


def test_a_good_kernel_that_boots_next_only_needs_the_reboot(tmp_path):
    files = MachineFiles(tmp_path, "bookworm", firmware="backports").kernel("backports", running=False).card("gfx1100")
    plan = host_only(files)
    assert (plan.steps, plan.host.reboot) == ((), True)


@pytest.mark.parametrize(("boot_id", "due"), [(BOOT_ID, True), ("an-earlier-boot", False)])
def test_a_reboot_stays_due_until_the_machine_has_booted(tmp_path, boot_id, due):
    files = MachineFiles(tmp_path).card("gfx1030").journal(Journal(reboot_after=boot_id))
    assert host_only(files).host.reboot is due


@pytest.mark.parametrize(
    ("change", "request_fields", "firmware_too"),
    [
        (lambda files: files, {"keep_kernel": True}, True),
        (lambda files: files, {"host": False}, False),
        (lambda files: files.in_container(), {}, False),
        (lambda files: files.package("proxmox-ve"), {}, False),
        (lambda files: files.probed(privilege="none"), {}, False),
        (lambda files: files.kernel("6.6.1-mine", installed=False).write("boot/vmlinuz-6.6.1-mine"), {}, True),
    ],
)
def test_a_kernel_that_is_not_ours_to_change_gets_advice(tmp_path, change, request_fields, firmware_too):
    plan = host_only(change(MachineFiles(tmp_path, "bookworm").card("gfx1100")), **request_fields)
    assert plan.host.install == (("firmware-amd-graphics",) if firmware_too else ())
    assert {"kernel-too-old", "kernel-kept"} <= notes(plan).keys()


def test_pop_os_keeps_its_kernel(tmp_path):
    files = MachineFiles(tmp_path, "jammy").card("gfx1100")
    files.os_release(ID="pop", ID_LIKE="ubuntu debian", UBUNTU_CODENAME="jammy", VERSION_CODENAME="jammy")
    assert packages(host_only(files), "host:kernel") == []


def test_wsl_gets_no_host_layer(tmp_path):
    plan = host_only(MachineFiles(tmp_path, "noble", kernel=None, firmware=None).wsl().probed(account=USER), "gfx1201")
    assert (plan.steps, plan.host.driver) == ((), "none")


def test_proxmox_is_given_the_lines_for_a_guest(tmp_path):
    plan = host_only(MachineFiles(tmp_path).package("proxmox-ve").card("gfx1030"))
    assert "dev0: /dev/kfd,gid=104\n  dev1: /dev/dri/renderD128,gid=104" in notes(plan)["lxc-guest"].message


def test_other_dkms_modules_get_headers_and_must_build(tmp_path):
    plan = host_only(MachineFiles(tmp_path, "bookworm").card("gfx1100").dkms("rtl8821ce"))
    assert "linux-headers-amd64/bookworm-backports" in packages(plan, "host:kernel")
    assert steps_of(plan, InstallPackages)[-1].must_build == ("rtl8821ce",)


def test_a_kernel_that_would_cost_zfs_is_refused(tmp_path):
    error = refusal(MachineFiles(tmp_path, "bookworm").card("gfx1100").dkms("zfs", "2.1.11"), driver="in-tree")
    assert (error.code, "zfs" in error.message) == ("kernel-blocked", True)


def test_secure_boot_takes_no_unsigned_kernel(tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    (site / "kernel.yaml").write_text("systems: {bookworm: {kernels: {backports: {signed: false}}}}")
    files = MachineFiles(tmp_path / "root", "bookworm", catalog=shipped_catalog(site)).card("gfx1100")
    assert packages(host_only(files), "host:kernel")
    assert "Secure Boot" in refusal(files.secure_boot(), driver="in-tree").message


def test_a_full_boot_partition_is_refused(tmp_path):
    space = {"boot": {"filesystem": 2, "free_mb": 40}, "usr": {"filesystem": 1, "free_mb": 9000}}
    error = refusal(MachineFiles(tmp_path, "bookworm").card("gfx1100").probed(space=space), environments=False)
    assert (error.code, "/boot" in error.message) == ("disk-full", True)


def test_firmware_is_judged_by_microcode_not_by_date(tmp_path):
    files = MachineFiles(tmp_path, kernel="backports").card("gfx1151")
    assert packages(host_only(files), "host:firmware") == []
    files.firmware("stock", {"gc_11_5_1_mes_2.bin": 0x83})
    assert packages(host_only(files), "host:firmware") == ["firmware-amd-graphics/trixie-backports"]


def test_bad_firmware_that_hides_the_distributions_is_named(tmp_path):
    files = MachineFiles(tmp_path, kernel="backports").card("gfx1151")
    files.write("lib/firmware/updates/amdgpu/gc_11_5_1_mes_2.bin", bytes(352) + b"\x83\0\0\0")
    assert "updates/amdgpu/gc_11_5_1_mes_2.bin" in refusal(files).message


def test_a_board_that_needs_files_of_its_own_gets_the_package_that_has_them(tmp_path):
    files = MachineFiles(tmp_path, kernel="backports").card("gfx1201", device="7551", revision="c8", kfd=False)
    assert packages(host_only(files), "host:firmware") == ["firmware-amd-graphics/trixie-backports"]


@pytest.mark.parametrize(
    ("sources", "added"),
    [
        ("deb {0} bookworm main", ["bookworm-backports-main", "bookworm-backports-non-free-firmware"]),
        ("deb {0} bookworm main\ndeb {0} bookworm-backports main", ["bookworm-backports-non-free-firmware"]),
        ("deb {0} bookworm main\ndeb http://other.example/d bookworm-backports main non-free-firmware", []),
    ],
)
def test_only_missing_archive_entries_are_added(tmp_path, sources, added):
    files = MachineFiles(tmp_path, "bookworm").write("etc/apt/sources.list", sources.format(f"{ARCHIVE}/debian") + "\n")
    paths = [path for path in written(host_only(files, "gfx1100")) if path.endswith(".sources")]
    assert sorted(paths) == [f"/etc/apt/sources.list.d/rocmenv-{name}.sources" for name in added]


def test_a_new_component_names_the_keyring_of_its_suite_and_holds_back_what_is_installed(tmp_path):
    files = MachineFiles(tmp_path, firmware=None).package("intel-microcode")
    files.write("etc/apt/sources.list", f"deb [signed-by=/k.gpg] {ARCHIVE}/debian trixie main\n")
    source, pin = written(host_only(files, "gfx1030")).values()
    assert "Components: non-free-firmware\nSigned-By: /k.gpg\n" in source
    assert "Package: intel-microcode\nPin: release o=Debian, c=non-free-firmware\nPin-Priority: 99\n" in pin


def without_atomics(files):
    asked = context(files, environments=False, driver="in-tree")
    gpus = tuple(replace(gpu, pcie_atomics=False) for gpu in asked.machine.gpus)
    return plan_install(replace(asked, machine=replace(asked.machine, gpus=gpus)))


@pytest.mark.parametrize("prepare", [MachineFiles, lambda path: MachineFiles(path).package("proxmox-ve")])
def test_missing_atomics_are_refused_before_anything_is_downloaded(tmp_path, prepare):
    with pytest.raises(RefusedError, match="does not carry atomics"):
        without_atomics(prepare(tmp_path).card("gfx803", kfd=False))


@pytest.mark.parametrize("target", ["gfx906", "gfx1030", "gfx1100"])
def test_cards_and_firmware_that_need_no_atomics_pass(tmp_path, target):
    assert without_atomics(MachineFiles(tmp_path).card(target, kfd=False)).steps == ()


def test_hawaii_is_handed_to_amdgpu(tmp_path):
    options = written(host_only(MachineFiles(tmp_path).card("gfx701", driver="radeon")))[
        "/etc/modprobe.d/rocmenv-gfx701.conf"
    ]
    assert {"options radeon cik_support=0", "options amdgpu cik_support=1"} <= set(options.splitlines())


def test_workarounds_are_offered_and_set_only_on_request(tmp_path):
    files = MachineFiles(tmp_path).card("gfx1103")
    assert "--workarounds" in notes(host_only(files))["workaround-offered"].message
    assert written(host_only(files)) == {}
    plan = host_only(files, workarounds=True)
    assert [text.splitlines()[1:] for text in written(plan).values()] == [["options amdgpu cwsr_enable=0"]]
    assert plan.host.reboot


def test_apu_memory_sets_the_ttm_limit(tmp_path):
    files = MachineFiles(tmp_path).card("gfx1035")
    assert "options ttm pages_limit=6291456\n" in "".join(written(host_only(files, apu_memory_gib=24)).values())
    assert refusal(files, apu_memory_gib=32).code == "apu-memory-too-large"
    assert refusal(MachineFiles(tmp_path / "other").card("gfx1030"), apu_memory_gib=8).code == "no-apu"


def test_an_option_that_the_owner_set_is_not_overruled(tmp_path):
    files = MachineFiles(tmp_path).card("gfx1035").write("etc/modprobe.d/ttm.conf", "options ttm pages_limit=9\n")
    plan = host_only(files, apu_memory_gib=8)
    assert (written(plan), "already set to 9" in notes(plan)["module-option-kept"].message) == ({}, True)


def test_the_invoking_user_joins_the_device_groups(tmp_path):
    files = MachineFiles(tmp_path).card("gfx1030").probed(account=USER | {"groups": ["video"]})
    plan = host_only(files)
    assert [(step.user, step.join) for step in steps_of(plan, DeviceGroups)] == [("ada", ("render",))]
    assert plan.host.relogin


def test_rejected_kernels_ahead_are_pinned_away(tmp_path):
    (pins,) = written(host_only(MachineFiles(tmp_path).card("gfx803"))).values()
    patterns = re.findall(r"Pin: version /(.*)/", pins)
    versions = ["6.12.118-1", "6.13.5-1~bpo13+1", "6.14.0-33.33", "6.15.7-1", "6.15.8-1", "6.15.70-1", "7.3.4-1"]
    pinned = [version for version in versions if any(re.match(pattern, version) for pattern in patterns)]
    assert pinned == ["6.13.5-1~bpo13+1", "6.14.0-33.33", "6.15.7-1"]


VERSIONS = st.tuples(st.integers(5, 7), st.integers(0, 19), st.integers(0, 30))


@given(VERSIONS, VERSIONS, VERSIONS)
def test_kernel_patterns_match_exactly_their_range(since, before, version):
    assume(since < before)
    span = Range(*(".".join(map(str, each)) for each in (since, before)))
    text = ".".join(map(str, version)) + "-1"
    assert any(re.match(pattern, text) for pattern in kernel_patterns(span)) == (since <= version < before)


@pytest.mark.parametrize(
    ("version", "pinned"), [("20251124-1", False), ("20251125-1", True), ("20260109-2", True), ("20260110-1", False)]
)
def test_date_patterns_match_exactly_their_range(version, pinned):
    assert any(re.match(pattern, version) for pattern in date_patterns(Range("20251125", "20260110"))) is pinned


def rejected_kernel(target, version):
    """Read straight from the profile, apart from the planner's rules. Debian's one backport is for GCN on 6.12.19."""
    spans = [span for fault in target.faults if fault.effect == "reject" and not fault.rocm for span in fault.kernel]
    backported = target.kernel.backports and (6, 12, 19) <= version < (6, 13, 0)
    too_old = Range(before=target.kernel.minimum).holds(version)
    return too_old or (any(span.holds(version) for span in spans) and not backported)


@settings(max_examples=150)
@given(
    system=st.sampled_from(["bookworm", "trixie", "forky"]),
    names=st.lists(st.sampled_from(sorted(set(EXPECTED) - {"gfx601"})), min_size=1, max_size=2, unique=True),
    version=VERSIONS,
    firmware=st.sampled_from([None, "stock"]),
    bad_mes=st.booleans(),
)
def test_no_plan_leaves_a_card_on_a_kernel_or_firmware_that_its_profile_rejects(
    system, names, version, firmware, bad_mes
):
    with tempfile.TemporaryDirectory() as directory:
        files = MachineFiles(directory, system, kernel=None, firmware=None).kernel("{}.{}.{}-amd64".format(*version))
        if firmware:
            files.firmware(firmware, {"gc_11_5_1_mes_2.bin": 0x83} if bad_mes else {})
        for name in names:
            files.card(name, kfd=False)
        try:
            plan = host_only(files, *names)
        except RefusedError:
            return
        for package in packages(plan, "host:kernel"):
            version = tuple(map(int, files.profile.kernels["/" in package].version.split(".")))
        for package in packages(plan, "host:firmware"):
            files.firmware("backports" if "/" in package else "stock")
        machine = files.read()
    for gpu in machine.gpus:
        target = files.catalog.targets[gpu.target]
        (chip,) = (chip for chip in target.chips if chip.name == gpu.chip)
        assert not rejected_kernel(target, version)
        assert set(chip.firmware.files) <= machine.firmware.keys()
        rejected = {mes for fault in target.faults if fault.effect == "reject" for mes in fault.mes_versions}
        assert not chip.firmware.mes_file or machine.firmware[chip.firmware.mes_file].microcode not in rejected
