import pytest

from rocmenv.planning.steps import InstallPackages
from tests.machines import MachineFiles
from tests.planning.plans import install, notes, refusal, routes, steps_of, written

RADEON = "https://repo.radeon.com/rocm/apt"
STABLE = "https://stable.repo.amd.com/rocm/core/packages"


def package_set(plan):
    [step] = [step for step in steps_of(plan, InstallPackages) if step.owner.startswith("environment:")]
    return step.package_set


def stanzas(plan):
    texts = [text for path, text in package_set(plan).files.items() if path.endswith(".sources")]
    return [dict(line.split(": ") for line in text.splitlines()[1:]) for text in texts]


@pytest.mark.parametrize(
    ("system", "release", "uri", "suite", "package"),
    [
        ("trixie", None, f"{STABLE}/debian13", "stable", "amdrocm10.1-gfx1030"),
        ("resolute", "latest", f"{STABLE}/ubuntu2604", "stable", None),
        ("noble", "7", "https://repo.amd.com/rocm/packages-multi-arch/ubuntu2404", "stable", "amdrocm7.14-gfx1030"),
        ("trixie", "7.2", f"{RADEON}/7.2.4", "noble", "rocm-hip-sdk7.2.4"),
        ("bookworm", "6.4.0", f"{RADEON}/6.4", "jammy", "rocm-hip-sdk6.4.0"),
        ("jammy", "5.7.1", f"{RADEON}/5.7.1", "jammy", "rocm-hip-sdk5.7.1"),
    ],
)
def test_each_system_gets_its_own_signed_source(tmp_path, system, release, uri, suite, package):
    plan = install(MachineFiles(tmp_path, system), "gfx1030", release=release)
    [stanza] = stanzas(plan)
    assert (stanza["URIs"], stanza["Suites"]) == (uri, suite)
    assert list(package_set(plan).keys) == [stanza["Signed-By"]]
    assert package is None or package in package_set(plan).packages


def test_a_derivative_takes_the_suite_of_its_base(tmp_path):
    mint = {"ID": "linuxmint", "ID_LIKE": "ubuntu debian", "VERSION_CODENAME": "wilma", "UBUNTU_CODENAME": "noble"}
    plan = install(MachineFiles(tmp_path, "noble").os_release(**mint), "gfx1100", release="6.4")
    assert stanzas(plan)[0]["Suites"] == "noble"


def test_a_mirror_stands_in_for_the_server(tmp_path):
    plan = install(MachineFiles(tmp_path), "gfx1030", mirror="http://127.0.0.1:1/amd/")
    assert stanzas(plan)[0]["URIs"] == "http://127.0.0.1:1/amd/stable.repo.amd.com/rocm/core/packages/debian13"


def test_pins_favour_amd_and_hold_the_patch_release(tmp_path):
    files = MachineFiles(tmp_path)
    assert "Pin: release o=repo.radeon.com\nPin-Priority: 600" in "".join(
        written(install(files, "gfx1030", release="7.2")).values()
    )
    pins = "".join(written(install(files, "gfx1030", release="7.14.0")).values())
    assert "Package: amdrocm*7.14 amdrocm*7.14-*\nPin: version 7.14.0*" in pins


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("rocm.list", f"deb [arch=amd64 signed-by=/etc/apt/keyrings/rocm.gpg] {RADEON}/6.4.1 noble main\n"),
        ("rocm.list", "deb http://repo.radeon.com/rocm/apt/6.4.1/ noble main proprietary\n"),
        ("rocm.sources", f"Types: deb\nURIs: {RADEON}/6.4.1/\nSuites: noble\nComponents: main\nSigned-By: /a.gpg\n"),
    ],
)
def test_a_source_that_is_there_is_not_added_again(tmp_path, name, text):
    files = MachineFiles(tmp_path, "noble").write(f"etc/apt/sources.list.d/{name}", text)
    plan = install(files, "gfx1030", release="6.4.1")
    assert (stanzas(plan), package_set(plan).keys) == ([], {})
    assert len(stanzas(install(files, "gfx1030", release="6.4.2"))) == 1


def test_a_commented_source_does_not_count(tmp_path):
    files = MachineFiles(tmp_path, "noble").write("etc/apt/sources.list.d/a.list", f"#deb {RADEON}/6.4.1 noble main\n")
    assert len(stanzas(install(files, "gfx1030", release="6.4.1"))) == 1


def test_another_component_of_the_same_suite_keeps_its_key(tmp_path):
    entry = f"deb [signed-by=/etc/apt/keyrings/rocm.gpg] {RADEON}/6.4.1 noble proprietary\n"
    files = MachineFiles(tmp_path, "noble").write("etc/apt/sources.list.d/rocm.list", entry)
    plan = install(files, "gfx1030", release="6.4.1")
    assert (stanzas(plan)[0]["Signed-By"], package_set(plan).keys) == ("/etc/apt/keyrings/rocm.gpg", {})


def test_one_failure_rules_out_its_server_and_no_other(tmp_path):
    files = MachineFiles(tmp_path)
    down = {f"{STABLE}/debian13": "the server answered 403"}
    plan = install(files, "gfx1030", unavailable=down)
    assert routes(plan) == [("7.14.1", "system")]
    assert "the server answered 403" in notes(plan)["route-passed-over"].message
    down["https://repo.amd.com"] = "no answer"
    assert routes(install(files, "gfx1030", unavailable=down)) == [("7.2.4", "system")]
    down[f"{RADEON}/7.2.4"] = "expired key"
    assert routes(install(files, "gfx1030", unavailable=down)) == [("trixie", "system")]


@pytest.mark.parametrize(("target", "release", "last"), [("gfx906", "6.4", "6.3.3"), ("gfx803", "10.1", "5.7.1")])
def test_a_release_that_dropped_the_card_names_the_last_that_had_it(tmp_path, target, release, last):
    assert f"--rocm {last}" in refusal(MachineFiles(tmp_path), target, release=release).hint
