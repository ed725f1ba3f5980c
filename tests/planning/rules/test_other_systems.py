"""Relatives of Debian and Ubuntu that the profiles lack, appliances, and derivatives with suites of their own."""

import pytest

from rocmenv.planning.steps import BuildImage, InstallPackages
from tests.doctor.patients import Files
from tests.planning.plans import NO_AMD, USER, install, notes, packages, refusal, routes, steps_of, written

RELATIVES = {
    "kali": {"PRETTY_NAME": "Kali Rolling", "ID": "kali", "ID_LIKE": "debian", "VERSION_CODENAME": "kali-rolling"},
    "interim": {"PRETTY_NAME": "Ubuntu 25.10", "ID": "ubuntu", "ID_LIKE": "debian", "VERSION_CODENAME": "questing"},
    "nameless": {"ID": "homemade", "ID_LIKE": "debian"},
}
PARROT = "https://parrot.example/parrot"


@pytest.fixture(params=RELATIVES)
def relative(request, tmp_path):
    return Files(tmp_path).os_release(**RELATIVES[request.param]).card("gfx1030")


def test_a_relative_gets_a_venv_or_a_container(relative):
    assert [kind for _, kind in routes(install(relative))] in (["venv"], ["container"])
    assert routes(install(relative, kind="venv", host=False))[0][1] == "venv"
    plan = install(relative, unavailable=NO_AMD)
    assert routes(plan) == [("trixie", "container")]
    assert "podman" in packages(plan, "host:engine")
    assert steps_of(plan, BuildImage)[0].base.archive is None
    assert relative.problems() == {}


@pytest.mark.parametrize("kind", ["venv", "container"])
def test_a_relatives_environment_is_not_taken_for_one_of_an_earlier_system(relative, kind):
    stores = {"machine": "/var/lib/rocmenv", "user": "/home/user/.local/share/rocmenv"}
    relative.probed(engines=["podman"], stores=stores).package("crun")
    first = install(relative, kind=kind, host=False)
    relative.record(first.environments[0])
    assert [step.summary for step in install(relative, host=False).steps] == []
    assert not {"environment-outdated", "os-release-unsupported"} & relative.problems().keys()


def test_a_relative_gets_no_packages_that_were_built_for_another_system(relative):
    assert "has no profile of" in refusal(relative, kind="system").message


@pytest.mark.parametrize("workload", ["pytorch", "ollama", "llama.cpp"])
def test_a_relative_gets_workloads(relative, workload):
    (environment,) = install(relative, workloads=(workload,)).environments
    assert environment.kind != "system"
    assert environment.release


def test_a_relatives_kernel_and_firmware_are_judged_and_left_to_its_owner(relative):
    relative.card("gfx1201", driver=None).kernel("6.1.0-1-amd64").remove("boot").remove("lib/firmware")
    relative.remove("var/lib/dpkg/status")
    plan = install(relative, "gfx1201", environments=False)
    assert plan.steps == ()
    assert {"kernel-too-old", "kernel-kept", "firmware-missing", "firmware-kept"} <= notes(plan).keys()


@pytest.fixture(params=["package", "file", "permissions"])
def appliance(request, tmp_path):
    files = Files(tmp_path, "bookworm", kernel=None).kernel("6.12.15-production+truenas").card("gfx1030")
    files.probed(account=USER, apt_runs=request.param != "permissions").remove("lib/firmware")
    if request.param == "package":
        files.package("truenas")
    if request.param == "file":
        files.write("usr/local/bin/pkg_mgmt_disabled")
    return files


@pytest.mark.parametrize("asked", [{}, {"kind": "venv"}, {"environments": False}, {"workloads": ("ollama",)}], ids=str)
def test_an_appliance_gets_no_change_to_its_host(appliance, asked):
    plan = install(appliance.package("zstd"), **asked)
    assert [step.summary for step in plan.steps if step.scope == "machine"] == []
    assert "apt is disabled" in notes(plan)["firmware-kept"].message


def test_an_appliance_gets_no_workload_that_needs_a_package_of_the_host(appliance):
    assert "it needs zstd on the host" in refusal(appliance, workloads=("ollama",)).message


def test_an_appliance_uses_the_engine_that_it_has_and_is_given_none(appliance):
    assert "apt is disabled" in refusal(appliance, unavailable=NO_AMD).message
    assert "apt is disabled" in refusal(appliance, kind="system").message
    plan = install(appliance.probed(engines=["docker"]), unavailable=NO_AMD)
    assert routes(plan) == [("trixie", "container")]
    assert steps_of(plan, InstallPackages) == []


def parrot(tmp_path, *suites, components="main contrib non-free non-free-firmware"):
    files = Files(tmp_path).os_release(PRETTY_NAME="Parrot 7", ID="parrot", ID_LIKE="debian", VERSION_CODENAME="echo")
    files.write("etc/debian_version", "13.6\n").write("etc/apt/sources.list")
    lines = "".join(f"deb {PARROT} {suite} {components}\n" for suite in suites)
    return files.write("etc/apt/sources.list.d/parrot.list", lines).card("gfx1151")


def test_a_derivatives_own_suites_are_its_archive(tmp_path):
    plan = install(parrot(tmp_path, "echo", "echo-backports"))
    assert packages(plan, "host:kernel") == ["linux-image-amd64/echo-backports"]
    assert [path for path in written(plan) if "backports" in path] == []


def test_a_derivatives_backports_are_turned_on_under_their_own_name(tmp_path):
    files = written(install(parrot(tmp_path, "echo")))
    assert (
        f"URIs: {PARROT}\nSuites: echo-backports\n"
        in files["/etc/apt/sources.list.d/rocmenv-echo-backports-main.sources"]
    )
    assert "release n=echo-backports" in files["/etc/apt/preferences.d/rocmenv-echo-backports-main.pref"]


def test_no_image_is_bootstrapped_from_a_derivatives_archive(tmp_path):
    plan = install(parrot(tmp_path, "echo"), "gfx1030", kind="container", channel="distro")
    assert steps_of(plan, BuildImage)[0].base.archive is None


def test_a_derivatives_own_additions_are_not_its_archive(tmp_path):
    files = parrot(tmp_path, "echo", components="main upstream import")
    assert refusal(files).code == "no-archive"
    files = parrot(tmp_path, "echo").write("etc/apt/sources.list", "deb http://mirror.example/debian trixie main\n")
    assert files.read().apt.archive.suite == "trixie"
