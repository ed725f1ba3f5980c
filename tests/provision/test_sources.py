import pytest

from rocmenv.catalog.load import load_catalog
from rocmenv.provision.sources import unreachable_sources
from tests.machines import MachineFiles
from tests.planning.plans import install, routes
from tests.standins.server import dead_address


@pytest.fixture
def files(amd, tmp_path):
    return MachineFiles(tmp_path, catalog=load_catalog())


def ask(files, seconds=20, **request):
    return unreachable_sources(install(files, "gfx1030", **request), files.read(), files.catalog, seconds)


def test_sources_that_answer_are_not_reported(amd, files):
    assert ask(files, release="7.2") == {}
    assert ask(files, kind="venv") == {}
    assert {"repo.radeon.com/rocm/rocm.gpg.key", "stable.repo.amd.com/rocm/whl-next/rocm/"} <= set(amd.requests)


def test_nothing_is_asked_for_the_distribution_or_for_what_is_installed(amd, files):
    assert ask(files, channel="distro") == {}
    assert ask(files.record(install(files, "gfx1030").environments[0])) == {}
    assert amd.requests == []


@pytest.mark.parametrize(("fault", "said"), [(403, "answered 403"), ("portal", "sign-in page")])
def test_one_round_rules_out_every_server_that_fails(amd, files, fault, said):
    amd.fail("*", fault)
    unavailable = ask(files)
    assert said in next(iter(unavailable.values()))
    assert routes(install(files, "gfx1030", mirror=amd.url, unavailable=unavailable)) == [("trixie", "system")]


def test_a_wrong_key_rules_out_only_its_own_server(amd, files):
    amd.fail("stable.*/gpg/*", amd.keys["radeon"].armored)
    assert list(ask(files)) == [f"{amd.url}/stable.repo.amd.com"]


def test_a_server_that_never_answers_is_given_up_on(files, monkeypatch):
    with dead_address(silent=True) as mirror:
        monkeypatch.setenv("ROCMENV_MIRROR", mirror)
        assert ["within 0.1 s" in reason for reason in ask(files, seconds=0.1).values()] == [True] * 3
