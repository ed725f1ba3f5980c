"""Plans for machines that were upgraded, or whose user's home has moved, after rocmenv had installed."""

import pytest
from msgspec.structs import replace

from rocmenv.environments.venvs import MOVED
from rocmenv.errors import RefusedError, RocmenvError
from rocmenv.formats.journal import HeldPackage, Journal, PackageChange, RecordChange, Run
from rocmenv.planning.apt.stale_sources import stale_files
from rocmenv.planning.commands.add_remove import plan_add, plan_remove
from rocmenv.planning.commands.install_repairs import require_not_outdated
from rocmenv.planning.commands.rollback import plan_rollback
from rocmenv.planning.commands.uninstall import plan_uninstall
from rocmenv.planning.commands.upgrade import plan_upgrade
from rocmenv.planning.steps import (
    BuildImage,
    ConfigFiles,
    EnvironmentRecord,
    InstallPackages,
    InstallWheels,
    RebuildVenv,
    RemovePackages,
    RemoveWheels,
    SetWorkloads,
    owner_of,
)
from tests.machines import MachineFiles, shipped_catalog
from tests.planning.plans import context, install, notes, refusal, routes, steps_of, written

UPGRADES = [("bookworm", "trixie"), ("trixie", "forky"), ("jammy", "noble"), ("noble", "resolute")]
NEW_PYTHON = "has a virtual environment for Python 3.11, and Python is now 3.13"


def upgraded(directory, plan, system="trixie", *, without=()):
    """A machine of `system` that holds what the plan brought."""
    files = MachineFiles(directory / system, system).probed(privilege="root")
    holders, held = {}, {}
    for step in steps_of(plan, InstallPackages):
        holders |= dict.fromkeys((*step.package_set.files, *step.package_set.keys), (step.owner,))
        for path in step.package_set.keys:
            files.write(path, "key")
        for name in (name for name in step.package_set.names if name not in without):
            held[name] = HeldPackage(added=True, owners=(step.owner,))
            if not step.owner.startswith("host:"):
                files.package(name)
    for step in steps_of(plan, ConfigFiles):
        holders |= dict.fromkeys(step.files, (step.owner,))
    for path, text in written(plan).items():
        files.write(path, text)
    for environment in plan.environments:
        files.record(environment)
    return files.journal(Journal(packages=held, files=holders))


def earlier_plan(directory, target, system="bookworm", **request):
    files = MachineFiles(directory / system, system).probed(privilege="root")
    return install(files, target, **{"host": False, "name": "it", "kind": "system", **request})


def removed(plan):
    return {path.rpartition("/")[2] for path, text in written(plan).items() if text is None}


def test_the_distributions_rocm_follows_the_system_and_loses_no_package(tmp_path):
    files = upgraded(tmp_path, earlier_plan(tmp_path, "gfx1030", channel="distro"))
    plan = install(files, "gfx1030", host=False)
    assert routes(plan) == [("trixie", "system")]
    assert plan.environments[0].variables["HIPCXX"] == "/usr/bin/clang++-17"
    assert "hipcc" in steps_of(plan, InstallPackages)[0].package_set.upgrade
    assert [step.remove for step in steps_of(plan, RemovePackages)] == [()]


def test_somebody_who_names_the_earlier_suite_is_not_given_another(tmp_path):
    files = upgraded(tmp_path, earlier_plan(tmp_path, "gfx1030", channel="distro"), without=("libamdhip64-5",))
    assert "libamdhip64-5 cannot be installed" in refusal(files, "gfx1030", release="bookworm", host=False).message


def test_amds_release_stays_without_its_source_while_its_packages_last(tmp_path):
    plan = install(upgraded(tmp_path, earlier_plan(tmp_path, "gfx1100", release="6.3.3")), "gfx1100", host=False)
    assert routes(plan) == [("6.3.3", "system")]
    assert {name.rpartition(".")[2] for name in removed(plan)} == {"sources", "pref", "asc"}
    assert "rocmenv upgrade it" in notes(plan)["environment-outdated"].message
    assert steps_of(plan, InstallPackages | RemovePackages | EnvironmentRecord) == []


def test_amds_release_moves_to_a_container_once_its_packages_are_gone(tmp_path):
    first = earlier_plan(tmp_path, "gfx1100", release="6.3.3")
    files = upgraded(tmp_path, first, without=("rocm-hip-sdk6.3.3",)).probed(engines=["podman"])
    plan = install(files, "gfx1100")
    assert (routes(plan), len(steps_of(plan, BuildImage))) == ([("6.3.3", "container")], 1)
    assert "rocmenv upgrade it" in refusal(files, "gfx1100", kind="system").hint


@pytest.mark.parametrize(("release", "text"), [("7.2.4", "Suites: noble"), ("10.1", "/debian13")])
def test_a_release_for_both_systems_gets_the_new_source_behind_the_same_mirror(tmp_path, release, text):
    first = earlier_plan(tmp_path, "gfx1100", release=release, mirror="http://mirror.example/amd")
    files = upgraded(tmp_path, first)
    [stale] = stale_files(context(files))
    after = written(install(files, "gfx1100", environments=False))
    [source] = [each for path, each in after.items() if each and path.endswith(".sources") and "amd64" in each]
    assert (text in source, "URIs: http://mirror.example/amd/" in source) == (True, True)
    assert after[stale.path] in (None, source)


def test_backports_go_and_the_firmware_keeps_a_source(tmp_path):
    files = upgraded(tmp_path, earlier_plan(tmp_path, "gfx1100", host=True, environments=False))
    files.write("etc/apt/sources.list", "deb http://mirror.example/debian trixie main\n").firmware_for("gfx1100")
    plan = install(files, "gfx1100", environments=False)
    assert {"rocmenv-bookworm-backports-main.sources", "rocmenv-bookworm-backports-main.pref"} <= removed(plan)
    assert "/etc/apt/sources.list.d/rocmenv-trixie-non-free-firmware.sources" in written(plan)

    for request in ({"host": False}, {"kind": "venv"}):
        left = install(files.probed(privilege="sudo" if "host" in request else "none"), "gfx1100", **request)
        assert (removed(left), "doctor --fix" in notes(left)["apt-source-outdated"].message) == (set(), True)


def test_a_source_that_the_owner_moved_to_the_new_suite_stays(tmp_path):
    first = earlier_plan(tmp_path, "gfx1100", host=True, environments=False)
    files = upgraded(tmp_path, first)
    for path, text in written(first).items():
        files.write(path, text.replace("bookworm", "trixie"))
    assert stale_files(context(files)) == []


def system_releases(system):
    releases = shipped_catalog().releases.values()
    lines = {(tuple(each.systems), each.line): each for each in releases if system in each.systems}
    return [each for each in lines.values() if each.channel == "amd" or not each.systems[system].suite]


@pytest.mark.parametrize(("old", "new"), UPGRADES)
@pytest.mark.parametrize("whole", [True, False])
def test_no_command_crashes_and_nothing_is_stale_before_the_upgrade(tmp_path, old, new, whole):
    for release in system_releases(old):
        directory = tmp_path / release.name
        first = earlier_plan(directory, "gfx1030", old, release=release.name)
        [record] = first.environments
        assert stale_files(context(upgraded(directory / "same", first, old))) == []
        files = upgraded(directory, first, new, without=() if whole else record.packages)
        now = context(files, "gfx1030", host=False)
        adding = replace(now, request=replace(now.request, workloads=("opencl",)))
        for planner, *arguments in (
            (plan_add, record, adding),
            (plan_upgrade, record, now),
            (plan_uninstall, record, now),
            (lambda files: install(files, "gfx1030", host=False), files),
        ):
            try:
                plan = planner(*arguments)
            except RocmenvError as error:
                assert error.hint  # noqa: PT017
            else:
                assert not [text for text in written(plan).values() if f"Suites: {old}-" in (text or "")]


def test_a_rollback_does_not_bring_back_the_earlier_suites_rocm(tmp_path):
    first = earlier_plan(tmp_path, "gfx1030", channel="distro")
    files = upgraded(tmp_path, first)
    [before], [after] = first.environments, install(files, "gfx1030", host=False).environments
    records = {"it": RecordChange(before=before, after=after)}
    run = Run(id="1", action="install", title="install it", time="1", state="done", records=records)
    plan = plan_rollback(context(files.record(after).journal(Journal(runs=(run,)))))
    assert (plan.undoes, steps_of(plan, EnvironmentRecord | InstallPackages | RemovePackages)) == ("1", [])


def test_a_package_that_was_handed_over_is_judged_by_one_step_alone(tmp_path):
    """The first step may spare it and give up the claim, and a second would then see no reason to spare it."""
    first = earlier_plan(tmp_path, "gfx1030", channel="distro")
    files = upgraded(tmp_path, first)
    [before], [after] = first.environments, install(files, "gfx1030", host=False).environments
    files.package("pci.ids", "2")
    run = Run(
        id="1",
        action="install",
        title="install it",
        time="1",
        state="done",
        records={"it": RecordChange(before=None, after=before)},
        packages={"pci.ids": PackageChange(before=None, after="1", owner=owner_of(before))},
    )
    held = {"pci.ids": HeldPackage(added=True, owners=(owner_of(after),))}
    plan = plan_rollback(context(files.record(after).journal(Journal(packages=held, runs=(run,)))))
    assert [(step.owner, step.remove) for step in steps_of(plan, RemovePackages)] == [(owner_of(after), ("pci.ids",))]


def test_an_outdated_environment_is_not_exported(tmp_path):
    first = earlier_plan(tmp_path, "gfx1030", channel="distro")
    with pytest.raises(RefusedError, match="was installed from bookworm"):
        require_not_outdated(first.environments[0], context(upgraded(tmp_path, first)))


def with_broken_venv(tmp_path, target="gfx1100", **request):
    first = earlier_plan(tmp_path, target, "trixie", **{"kind": "venv", **request})
    return upgraded(tmp_path / "later", first).probed(venv_faults={"machine/it": NEW_PYTHON}), first.environments[0]


def test_one_step_rebuilds_rocm_and_the_workloads(tmp_path):
    files, _ = with_broken_venv(tmp_path, workloads=("pytorch",))
    [step] = install(files, "gfx1100", host=False).steps
    assert isinstance(step, RebuildVenv)
    assert step.wheels["requirements"] == ("rocm[libraries,devel,device-gfx1100]==10.1.0",)
    assert (step.finish_again, step.deletes) == (("pytorch",), ("/var/lib/rocmenv/venvs/it-10.1.0",))


def test_removing_a_workload_does_not_need_it_rebuilt_first(tmp_path):
    files, record = with_broken_venv(tmp_path, workloads=("pytorch",))
    plan = plan_remove(record, ["pytorch"], context(files, host=False))
    [step] = steps_of(plan, RebuildVenv | SetWorkloads | InstallWheels)
    assert (step.plan["workloads"], "Remove pytorch" in step.summary) == ([], True)


def test_an_upgrade_with_nowhere_to_go_does_not_call_it_well(tmp_path):
    files, record = with_broken_venv(tmp_path)
    assert NEW_PYTHON in notes(plan_upgrade(record, context(files)))["environment-outdated"].message


def test_a_moved_store_is_rebuilt_where_it_is_now(tmp_path):
    files = MachineFiles(tmp_path).probed(stores={"machine": "/var/lib/rocmenv", "user": "/old/rocmenv"})
    [record] = install(files, "gfx1030", kind="venv", host=False).environments
    plan = install(files.record(record).probed(venv_faults={"user/gfx1030": MOVED}), "gfx1030", host=False)
    assert [type(step) for step in plan.steps] == [RebuildVenv, EnvironmentRecord]
    assert plan.steps[0].plan["venv"] == "/home/user/.local/share/rocmenv/venvs/gfx1030-10.1.0"
    assert steps_of(plan, RemoveWheels) == []


def test_only_a_plain_install_repairs_the_other_environments(tmp_path):
    files, broken = with_broken_venv(tmp_path)
    files.record(install(files, "gfx1030", kind="venv", host=False).environments[0])
    assert [step.plan["venv"] for step in steps_of(install(files, "gfx1030", host=False), RebuildVenv)] == [
        broken.variables["VIRTUAL_ENV"]
    ]
    assert steps_of(install(files, "gfx1030", name="gfx1030", host=False), RebuildVenv) == []
    files.probed(privilege="none").journal(Journal(), "user")
    files.record(install(files, "gfx1031", kind="venv").environments[0])
    plan = install(files, "gfx1031")
    assert (plan.steps, "no sudo" in notes(plan)["environment-outdated"].message) == ((), True)
