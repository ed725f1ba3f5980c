"""Undoing on a machine that has changed since: `rollback`, `uninstall --all`, and the history's titles."""

import pytest
from msgspec.structs import replace

from rocmenv.errors import RefusedError
from rocmenv.formats.journal import FileChange, HeldPackage, Journal, PackageChange, Run, SetAsideFile
from rocmenv.planning.commands.rollback import plan_rollback
from rocmenv.planning.commands.uninstall_all import plan_uninstall_all
from rocmenv.planning.host.access import GROUP_RULE
from rocmenv.planning.rules.history import history
from rocmenv.planning.steps import ClearStore, DeviceGroups, RemovePackages
from tests.machines import MachineFiles
from tests.planning.plans import context, notes, steps_of, written
from tests.planning.stores import Stores

KERNEL, FIRMWARE, META = "host:kernel", "firmware-amd-graphics", "linux-image-amd64"
STOCK, BACKPORT, NEXT = "6.1.0-50-amd64", "6.12.95+deb12-amd64", "6.12.107+deb13-amd64"
SOURCE = "/etc/apt/sources.list.d/rocmenv-bookworm-backports-non-free-firmware.sources"
STANZA = "Types: deb\nURIs: http://mirror.example/debian\nSuites: bookworm-backports\nComponents: non-free-firmware\n"


def run(number=1, action="install", title="install work", **changes):
    return Run(id=str(number), action=action, title=title, time=str(number), state="done", **changes)


def added(version, owner=KERNEL):
    return PackageChange(before=None, after=version, owner=owner)


HOST_LAYER = run(
    new_owners=(KERNEL, "host:firmware"),
    packages={
        f"linux-image-{BACKPORT}": added("6.12.95-1~bpo12+1"),
        META: PackageChange(before="6.1.176-1", after="6.12.95-1~bpo12+1", owner=KERNEL, kept="/meta.deb"),
        FIRMWARE: PackageChange(before="20230210-5", after="20250410-2~bpo12+1", owner="host:firmware", kept="/fw.deb"),
    },
    files={SOURCE: FileChange(before=None, owner="host:firmware")},
    memberships={"ada": ("render",)},
)
JOURNAL = Journal(
    packages={
        f"linux-image-{BACKPORT}": HeldPackage(added=True, owners=(KERNEL,)),
        f"linux-image-{STOCK}": HeldPackage(added=False, owners=(KERNEL,)),
    },
    files={SOURCE: ("host:firmware",)},
    runs=(HOST_LAYER,),
)


def with_kernels(files, versions, running):
    """`versions` are those of the image packages by release, oldest first."""
    for release, version in versions.items():
        files.kernel(release, version.partition("-")[0], running=release == running)
        files.package(f"linux-image-{release}", version)
    entries = (f"menuentry '{each}' {{\n linux /boot/vmlinuz-{each}\n}}\n" for each in reversed(versions))
    return files.write("boot/grub/grub.cfg", "".join(entries))


def debian(tmp_path, *, upgraded, running):
    files = MachineFiles(tmp_path, "trixie" if upgraded else "bookworm", kernel=None)
    versions = {STOCK: "6.1.176-1", BACKPORT: "6.12.95-1~bpo12+1"} | ({NEXT: "6.12.107-1"} if upgraded else {})
    files.package(META, [*versions.values()][-1]).package(FIRMWARE, "20250410-2" + ("" if upgraded else "~bpo12+1"))
    return with_kernels(files, versions, running).write(SOURCE, STANZA).journal(JOURNAL)


def changed(plan):
    steps = steps_of(plan, RemovePackages)
    return {name for step in steps for name in step.remove}, {item for step in steps for item in step.restore}


def said(plan):
    return "\n".join(note.message for note in plan.notes)


both = pytest.mark.parametrize("undo", [plan_rollback, plan_uninstall_all])


@both
def test_where_nothing_has_changed_all_of_the_host_layer_goes(tmp_path, undo):
    plan = undo(context(debian(tmp_path, upgraded=False, running=STOCK)))
    assert changed(plan) == ({f"linux-image-{BACKPORT}"}, {"/meta.deb", "/fw.deb"})
    assert [(step.user, step.leave) for step in steps_of(plan, DeviceGroups)] == [("ada", ("render",))]
    assert {name for step in steps_of(plan, RemovePackages) for name in step.versions} >= {META, FIRMWARE}


@both
def test_the_new_systems_kernel_and_firmware_stay(tmp_path, undo):
    plan = undo(context(debian(tmp_path, upgraded=True, running=NEXT).card("gfx1100")))
    assert changed(plan) == ({f"linux-image-{BACKPORT}"}, set())
    assert f"keeping linux-image-{NEXT}: rocmenv did not install it" in said(plan)
    assert f"keeping {FIRMWARE}: it is at 20250410-2 now, and rocmenv installed 20250410-2~bpo12+1" in said(plan)
    assert ("source-goes" in notes(plan), plan.host.reboot) == (False, False)


@both
def test_before_the_upgrades_reboot_the_old_systems_kernel_is_not_made_the_default(tmp_path, undo):
    plan = undo(context(debian(tmp_path, upgraded=True, running=BACKPORT)))
    assert (changed(plan), written(plan), plan.host.reboot) == ((set(), set()), {}, True)
    assert f"reboot into {NEXT}" in said(plan)


@both
def test_updated_firmware_stays_and_the_loss_of_its_source_is_told(tmp_path, undo):
    plan = undo(context(debian(tmp_path, upgraded=False, running=STOCK).package(FIRMWARE, "20250410-3~bpo12+1")))
    assert changed(plan)[1] == {"/meta.deb"}
    assert "bookworm-backports non-free-firmware" in notes(plan)["source-goes"].message


@both
def test_a_metapackage_on_hold_keeps_its_kernel(tmp_path, undo):
    files = debian(tmp_path, upgraded=False, running=BACKPORT)
    plan = undo(context(files.package(META, "6.12.95-1~bpo12+1", status="hold ok installed")))
    assert changed(plan) == (set(), {"/fw.deb"})
    assert f"keeping {META}: on hold" in said(plan)


def test_the_next_ubuntus_kernel_of_the_same_series_stays(tmp_path):
    ours, meta = "6.8.0-45-generic", "linux-generic-hwe-22.04"
    versions = {
        "5.15.0-90-generic": "5.15.0-90.1",
        ours: "6.8.0-45.45~22.04.1",
        "6.8.0-50-generic": "6.8.0-50.5~22.04.1",
    }
    files = MachineFiles(tmp_path, "noble", kernel=None).package(meta, "6.8.0-90.91")
    with_kernels(files, versions | {"6.8.0-90-generic": "6.8.0-90.91"}, "6.8.0-90-generic")
    brought = {f"linux-image-{ours}": added(versions[ours]), meta: added(versions[ours])}
    plan = plan_rollback(context(files.journal(Journal(runs=(run(packages=brought),)))))
    assert changed(plan)[0] == {f"linux-image-{ours}", "linux-image-6.8.0-50-generic"}
    assert meta in steps_of(plan, RemovePackages)[0].keep


def test_a_security_update_of_the_owners_own_kernel_line_stays(tmp_path):
    versions = {f"6.12.{patch}+deb13-amd64": f"6.12.{patch}-1" for patch in (40, 90, 107)}
    files = with_kernels(MachineFiles(tmp_path, kernel=None).package(META, "6.12.107-1"), versions, NEXT)
    changes = {
        "linux-image-6.12.90+deb13-amd64": added("6.12.90-1"),
        META: PackageChange(before="6.12.40-1", after="6.12.90-1", owner=KERNEL, kept="/meta.deb"),
    }
    plan = plan_rollback(context(files.journal(Journal(runs=(run(packages=changes),)))))
    assert changed(plan) == ({"linux-image-6.12.90+deb13-amd64"}, set())


def test_another_flavour_of_the_same_build_stays_with_the_headers_that_they_share(tmp_path):
    cloud, common = "6.12.107+deb13-cloud-amd64", "linux-headers-6.12.107+deb13-common"
    files = with_kernels(MachineFiles(tmp_path, kernel=None), {cloud: "6.12.107-1", NEXT: "6.12.107-1"}, cloud)
    files.package(common).write("var/lib/apt/extended_states", f"Package: {common}\nAuto-Installed: 1\n")
    files.journal(Journal(runs=(run(packages={f"linux-image-{NEXT}": added("6.12.107-1")}),)))
    assert changed(plan_rollback(context(files)))[0] == {f"linux-image-{NEXT}"}


def test_modules_that_were_added_to_the_running_kernel_stay(tmp_path):
    files = MachineFiles(tmp_path, "noble")
    extra = f"linux-modules-extra-{files.read().boot.running.release}"
    files.package(extra, "1").journal(Journal(runs=(run(packages={extra: added("1")}),)))
    plan = plan_rollback(context(files))
    assert (changed(plan)[0], f"keeping {extra}: part of the running kernel" in said(plan)) == (set(), True)


def test_the_old_systems_sources_do_not_come_back(tmp_path):
    removal = run(files={SOURCE: FileChange(before=STANZA, owner="host:firmware")})
    plan = plan_rollback(context(MachineFiles(tmp_path).journal(Journal(runs=(removal,)))))
    assert (written(plan), plan.undoes, "rocmenv-bookworm-backports" in said(plan)) == ({}, "1", True)


def test_uninstall_all_leaves_the_only_kernel_and_does_the_rest(tmp_path):
    files = MachineFiles(tmp_path, "bookworm", kernel=None).journal(JOURNAL)
    plan = plan_uninstall_all(context(with_kernels(files, {BACKPORT: "6.12.95-1~bpo12+1"}, BACKPORT)))
    assert [type(step) for step in plan.steps] == [DeviceGroups]
    assert "only kernel left" in notes(plan)["running-kernel"].message


def test_uninstall_all_without_sudo_says_who_can_do_the_rest(tmp_path):
    plan = plan_uninstall_all(context(debian(tmp_path, upgraded=False, running=STOCK).probed(privilege="none")))
    assert (plan.steps, "an administrator" in notes(plan)["needs-root"].message) == ((), True)


def test_what_replaced_somebodys_driver_stays_and_the_repair_can_still_be_undone(tmp_path):
    gone = {"amdgpu-dkms": PackageChange(before="1", after=None, owner="host:driver", kept="/dkms.deb")}
    aside = {"/etc/x": SetAsideFile(kept="/y", owner="host:repair")}
    runs = (run(0, "repair", "repair this machine", packages=gone, set_aside=aside), HOST_LAYER)
    files = debian(tmp_path, upgraded=False, running=BACKPORT).journal(replace(JOURNAL, runs=runs))
    plan = plan_uninstall_all(context(files))
    assert (changed(plan), steps_of(plan, ClearStore)[0].keep) == ((set(), set()), ("/dkms.deb",))
    assert "since amdgpu-dkms was removed" in said(plan)
    assert "in change 1 of `rocmenv history`" in said(plan)

    files.journal(Journal(runs=(*runs, run(2, "uninstall", plan.title, cleared={"cache": True}))))
    assert plan_rollback(context(files)).undoes == "0"
    with pytest.raises(RefusedError):
        plan_rollback(context(files), 2)


def test_what_an_environment_shared_with_its_own_workload_goes_with_it(tmp_path, playbook_module):
    stores = Stores(MachineFiles(tmp_path).firmware_for("gfx1100"), playbook_module("finish").apply)
    stores.run("root", "install", kind="system", workloads=("llama.cpp",))
    assert len(stores.journals["machine"]["packages"]["cmake"]["owners"]) == 2
    assert stores.run("root", "uninstall").packages == set()


def test_titles_say_what_changed(tmp_path):
    rule = [{GROUP_RULE: FileChange(before=before, owner="host:access")} for before in (None, "a", "b")]
    runs = (
        *(run(number, files=files) for number, files in enumerate(rule)),
        run(3, memberships={"ada": ("render", "video")}),
        run(4, packages={FIRMWARE: added("1", "host:firmware")}),
        run(5, title="install the host layer for gfx1100", packages={FIRMWARE: added("1", "host:firmware")}),
    )
    assert [each.title for each in history(MachineFiles(tmp_path).journal(Journal(runs=runs)).read())] == [
        "grant a group's access to the GPU",
        "change a group's access to the GPU",
        "revoke a group's access to the GPU",
        "add ada to render and video",
        "install the firmware",
        "install the host layer for gfx1100",
    ]
