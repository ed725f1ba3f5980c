import pytest

from tests.machines import MachineFiles
from tests.planning.plans import NO_AMD, install, notes, refusal, routes

OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"


@pytest.mark.parametrize(
    ("system", "target", "with_amd", "without_amd"),
    [
        ("bookworm", "gfx1030", ("10.1.0", "system"), ("trixie", "container")),
        ("trixie", "gfx1030", ("10.1.0", "system"), ("trixie", "system")),
        ("forky", "gfx1100", ("10.1.0", "venv"), ("forky", "system")),
        ("jammy", "gfx1030", ("10.1.0", "system"), ("trixie", "container")),
        ("noble", "gfx1010", ("10.1.0", "system"), ("noble", "system")),
        ("resolute", "gfx1102", ("10.1.0", "system"), ("trixie", "container")),
        ("resolute", "gfx1201", ("10.1.0", "system"), ("resolute", "system")),
        ("trixie", "gfx1031", ("10.1.0", "system"), ("trixie", "system")),
        ("trixie", "gfx803", ("trixie", "container"), ("trixie", "container")),
        ("noble", "gfx900", ("6.3.3", "container"), ("trixie", "container")),
        ("trixie", "gfx906", ("6.3.3", "container"), ("trixie", "container")),
        ("trixie", "gfx90c", ("6.3.3", "container"), ("trixie", "container")),
        ("trixie", "gfx902", ("6.3.3", "container"), ("trixie", "container")),
    ],
)
def test_default_route(tmp_path, system, target, with_amd, without_amd):
    files = MachineFiles(tmp_path, system).card(target)
    assert routes(install(files)) == [with_amd]
    assert routes(install(files, unavailable=NO_AMD)) == [without_amd]


def test_a_route_passed_over_is_explained(tmp_path):
    plan = install(MachineFiles(tmp_path), "gfx1030", unavailable=NO_AMD)
    assert "no answer" in notes(plan)["route-passed-over"].message


def test_without_an_engine_debian_12_gets_its_own_compiler_and_is_told_what_is_missing(tmp_path):
    files = MachineFiles(tmp_path, "bookworm").probed(containers_blocked="no CAP_SYS_ADMIN")
    plan = install(files, "gfx1030", unavailable=NO_AMD)
    assert routes(plan) == [("bookworm", "system")]
    assert "rocBLAS" in notes(plan)["libraries-missing"].message
    assert any("no CAP_SYS_ADMIN" in note.message for note in plan.notes)


def test_without_root_the_route_needs_none(tmp_path):
    plan = install(MachineFiles(tmp_path).card("gfx1030").probed(privilege="none"))
    assert routes(plan) == [("10.1.0", "venv")]
    assert {step.scope for step in plan.steps} == {"user"}


@pytest.mark.parametrize(("release", "override"), [("trixie", None), ("forky", "10.3.0"), ("10.1", None)])
def test_an_override_is_set_only_where_card_and_release_need_it(tmp_path, release, override):
    (environment,) = install(MachineFiles(tmp_path), "gfx1031", release=release).environments
    assert environment.variables.get(OVERRIDE) == override


@pytest.mark.parametrize(
    ("asked", "release"),
    [("6.4", "6.4.4"), ("6.4.1", "6.4.1"), ("7", "7.14.1"), ("7.1", "7.1.1"), ("latest", "10.2.0"), ("10.2", "10.2.0")],
)
def test_a_release_is_named_by_the_start_of_its_version(tmp_path, asked, release):
    assert install(MachineFiles(tmp_path), "gfx1030", release=asked).environments[0].release == release


def test_an_unknown_release_is_bad_input(tmp_path):
    error = refusal(MachineFiles(tmp_path), "gfx1030", release="6.10")
    assert (error.exit_status, error.code) == (2, "unknown-release")
    assert "6.4" in error.hint


def test_a_release_that_dropped_the_card_is_refused_with_the_last_that_serves_it(tmp_path):
    error = refusal(MachineFiles(tmp_path), "gfx906", release="6.4")
    assert (error.exit_status, error.code) == (3, "release-does-not-serve")
    assert "6.3.3" in error.hint


@pytest.mark.parametrize("target", ["gfx601", "gfx701", "gfx704", "gfx802", "gfx904"])
def test_a_card_without_libraries_is_refused(tmp_path, target):
    assert refusal(MachineFiles(tmp_path), target).code == "no-rocm"


@pytest.mark.parametrize("release", ["6.4", "7.1"])
def test_strix_halo_on_a_fixed_kernel_refuses_older_rocm(tmp_path, release):
    error = refusal(MachineFiles(tmp_path, kernel="backports").card("gfx1151"), release=release)
    assert error.exit_status == 3


def test_strix_halo_kept_on_an_unfixed_kernel_gets_no_rocm_that_needs_the_fix(tmp_path):
    files = MachineFiles(tmp_path, "noble", kernel=None).kernel("6.14.0-33-generic").card("gfx1151")
    assert "wave save area" in refusal(files, keep_kernel=True, release="10.1").message


def test_cards_share_an_environment_when_they_can(tmp_path):
    plan = install(MachineFiles(tmp_path).card("gfx1030").card("gfx1100"))
    assert [environment.targets for environment in plan.environments] == [("gfx1030", "gfx1100")]


def test_cards_part_rather_than_borrow_and_polaris_keeps_rocm_7_off_the_host(tmp_path):
    plan = install(MachineFiles(tmp_path).card("gfx803").card("gfx1031"))
    assert routes(plan) == [("trixie", "container"), ("10.1.0", "container")]


def test_an_integrated_gpu_is_left_out_unless_named(tmp_path):
    files = MachineFiles(tmp_path).card("gfx1030").card("gfx1036")
    assert install(files).environments[0].targets == ("gfx1030",)
    assert "igpu-left-out" in notes(install(files))
    assert install(files, "gfx1036").environments[0].targets == ("gfx1036",)


def test_a_card_kept_for_a_virtual_machine_is_left_alone(tmp_path):
    files = MachineFiles(tmp_path).card("gfx1201", driver="vfio-pci").card("gfx1030")
    plan = install(files)
    assert (plan.environments[0].targets, plan.host.install) == (("gfx1030",), ())


def test_beside_a_real_card_an_absent_one_is_only_compiled_for(tmp_path):
    plan = install(MachineFiles(tmp_path).card("gfx1030"), "gfx1201")
    assert (plan.environments[0].targets, plan.host.install) == (("gfx1030", "gfx1201"), ())


def test_no_card_and_no_name_is_refused(tmp_path):
    assert "--gpu" in refusal(MachineFiles(tmp_path)).hint


def test_an_unknown_card_is_newer_than_the_profiles(tmp_path):
    assert "newer than these profiles" in refusal(MachineFiles(tmp_path).card(None, device="7fff")).message


def test_repeating_an_install_keeps_the_recorded_route(tmp_path):
    files = MachineFiles(tmp_path)
    (first,) = install(files, "gfx1030", unavailable=NO_AMD, usecase="hip").environments
    assert install(files.record(first), "gfx1030").environments == (first,)


def test_a_second_release_gets_a_name_of_its_own(tmp_path):
    files = MachineFiles(tmp_path)
    files.record(install(files, "gfx1030").environments[0])
    assert install(files, "gfx1030", release="7.14").environments[0].name == "7.14.1-gfx1030"
    assert refusal(files, "gfx1030", release="7.14", name="gfx1030").code == "name-taken"


@pytest.mark.parametrize("name", ["", "a b", "../x", "..", "-x", "$(id)", "{{ 1 }}", "x\n", "x" * 129])
def test_a_name_that_would_not_stay_text_is_refused(tmp_path, name):
    assert refusal(MachineFiles(tmp_path), "gfx1030", name=name).code == "bad-name"


@pytest.mark.parametrize("name", ["a..b", "x" * 128])
def test_install_takes_every_name_that_a_store_does(tmp_path, name):
    assert install(MachineFiles(tmp_path), "gfx1030", name=name).environments[0].name == name


def test_a_name_that_the_cards_would_make_too_long_is_refused(tmp_path):
    assert refusal(MachineFiles(tmp_path), "gfx803", "gfx1201", name="x" * 128).code == "bad-name"
