import pytest

from rocmenv.formats.journal import Journal
from rocmenv.planning.kinds.lifecycle import drop_environment
from rocmenv.planning.steps import InstallPackages, InstallWheels, RemoveWheels
from tests.machines import MachineFiles
from tests.planning.plans import context, install, notes, packages, refusal, routes, steps_of, written


def test_without_root_the_wheels_of_just_these_cards_are_taken(tmp_path):
    plan = install(MachineFiles(tmp_path).probed(privilege="none"), "gfx1030", "gfx1100")
    [step] = steps_of(plan, InstallWheels)
    assert routes(plan) == [("10.1.0", "venv")]
    assert {each.scope for each in plan.steps} == {"user"}
    assert step.requirements == ("rocm[libraries,devel,device-gfx1030,device-gfx1100]==10.1.0",)
    assert step.index == "https://stable.repo.amd.com/rocm/whl-next/"
    assert "apt-get install g++" in notes(plan)["cxx-headers-missing"].message


def test_roots_environment_is_in_the_machines_store_and_is_made_once(tmp_path):
    files = MachineFiles(tmp_path).probed(privilege="root")
    [environment] = install(files, "gfx1030", kind="venv", host=False).environments
    assert environment.prefix == "/var/lib/rocmenv/venvs/gfx1030-10.1.0/rocm"
    files.record(environment)
    assert not steps_of(install(files, "gfx1030", host=False), InstallWheels)
    assert steps_of(drop_environment(environment, context(files)), RemoveWheels)[0].directory == "gfx1030-10.1.0"


def test_what_wheels_cannot_do_is_refused(tmp_path):
    files = MachineFiles(tmp_path)
    assert "venv" in refusal(files, "gfx1030", kind="venv", release="6.4").message
    assert "--package" in refusal(files, "gfx1030", kind="venv", extra_packages=("vim",)).message


def test_a_workload_that_leads_to_wheels_brings_what_they_need_of_the_host(tmp_path):
    files = MachineFiles(tmp_path)
    assert "libatomic1" in packages(install(files, "gfx1100", workloads=("pytorch",)), "host:wheels")
    assert packages(install(files, "gfx1100", workloads=("pytorch",), kind="venv"), "host:wheels") == []


@pytest.mark.parametrize("privilege", ["sudo", "none"])
def test_a_user_who_repeats_roots_install_leaves_it_to_everybody(tmp_path, privilege):
    files = MachineFiles(tmp_path).probed(privilege="root")
    first = install(files, "gfx1030", kind="venv", host=False)
    for path, text in written(first).items():
        files.write(path, text)
    files.record(first.environments[0]).journal(Journal(files=dict.fromkeys(written(first), ())))
    again = install(files.probed(privilege=privilege), "gfx1030", host=False)
    assert (again.environments, again.steps) == (first.environments, ())


def test_installing_again_in_a_store_that_has_moved_deletes_nothing(tmp_path):
    files = MachineFiles(tmp_path).probed(stores={"machine": "/var/lib/rocmenv", "user": "/old/home/rocmenv"})
    [environment] = install(files, "gfx1030", kind="venv", host=False).environments
    plan = install(files.record(environment), "gfx1030", host=False)
    assert (len(steps_of(plan, InstallWheels)), steps_of(plan, RemoveWheels)) == (1, [])


@pytest.mark.parametrize(
    ("asked", "summary"),
    [
        ({"workloads": ("pytorch",)}, "Install python3-dev"),
        ({"kind": "system", "extra_packages": ("g++",)}, "Keep g++"),
    ],
)
def test_a_package_that_two_owners_need_is_claimed_by_both_and_announced_once(tmp_path, asked, summary):
    plan = install(MachineFiles(tmp_path), "gfx1100", **asked)
    first, second = (step for step in steps_of(plan, InstallPackages) if "g++" in step.package_set.names)
    assert first.owner != second.owner
    assert "g++" in first.summary
    assert second.summary == summary
