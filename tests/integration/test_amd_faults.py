"""Keys, servers and networks that fail, with real apt and uv. Each must end in a clear error and an unchanged host."""

import json

import pytest

from tests.lab.amd import BUILD_TOOLS_13, CARD, apt_state, pointed_at
from tests.lab.layers import DEBIAN_12
from tests.standins.server import StandIn, dead_address
from tests.standins.signing import SigningKey

INSTALL = f"install {CARD} --rocm 10.1.0 --usecase runtime"


@pytest.fixture
def host(lab):
    host = lab(BUILD_TOOLS_13)
    host.write("/etc/apt/apt.conf.d/99impatient", 'Acquire::http::Timeout "1";\nAcquire::Retries "1";\n')
    return host


def refusal(standin, host, kind="system"):
    before = apt_state(host)
    result = pointed_at(standin, host, UV_HTTP_TIMEOUT="1")(f"{INSTALL} --kind {kind} --json", check=False)
    # apt keeps what it did fetch, and the lab would hand that to the next test.
    host.run("rm -f /var/cache/apt/archives/amdrocm* /var/cache/apt/archives/partial/*")
    assert result.returncode == 3, result.stderr
    assert apt_state(host) == before
    assert (
        host.run("ls -A /var/lib/rocmenv/venvs /var/lib/rocmenv/environments 2>/dev/null | grep gfx || :").stdout == ""
    )
    error = json.loads(result.stdout)["error"]
    return f"{error['message']}\n{error['hint']}"


def test_an_expired_key(host):
    with StandIn(key=SigningKey(expired=True)) as amd:
        assert "expired on" in refusal(amd, host)


def test_a_key_that_newer_apt_rejects(host):
    with StandIn(key=SigningKey(digest="sha1")) as amd:
        assert "too weak for this apt" in refusal(amd, host)


@pytest.mark.exhaustive
def test_older_apt_takes_that_key(lab):
    with StandIn(key=SigningKey(digest="sha1")) as amd:
        rocmenv = pointed_at(amd, lab(DEBIAN_12))
        rocmenv(INSTALL)
        assert "10.1.0" in rocmenv("run -- rocminfo").stdout


@pytest.mark.parametrize(
    ("pattern", "fault", "said"),
    [
        ("*/gpg/*", SigningKey().armored, "not the signing key"),
        ("*", "portal", "sign-in page"),
        ("*.deb", "cut", "apt cannot use"),
        pytest.param("*blas*.deb", "stall", "apt cannot use", marks=pytest.mark.exhaustive),
        pytest.param("*.deb", 403, "403", marks=pytest.mark.exhaustive),
        pytest.param("*/Packages*", 404, "404", marks=pytest.mark.exhaustive),
    ],
    ids=["wrong-key", "portal", "cut", "stalled", "403", "404"],
)
def test_a_failing_repository(host, pattern, fault, said):
    with StandIn() as amd:
        amd.fail(pattern, fault)
        assert said in refusal(amd, host)


@pytest.mark.parametrize(
    ("pattern", "fault", "said"),
    [
        ("*device*.whl", 404, "uv cannot use the index"),
        pytest.param("*devel*.whl", "cut", "uv cannot use the index", marks=pytest.mark.exhaustive),
        pytest.param("*devel*.whl", "stall", "uv cannot use the index", marks=pytest.mark.exhaustive),
    ],
)
def test_a_failing_wheel_index(host, pattern, fault, said):
    with StandIn() as amd:
        amd.fail(pattern, fault)
        assert said in refusal(amd, host, kind="venv")


def test_a_proxy_that_only_apt_was_told_about(lab):
    host = lab(BUILD_TOOLS_13)
    with StandIn() as amd, dead_address() as mirror:
        host.write("/etc/apt/apt.conf.d/99proxy", f'Acquire::http::Proxy::127.0.0.1 "{amd.url}";\n')
        amd.fail("*runtime*.deb", "cut", times=1)
        rocmenv = pointed_at(amd, host, ROCMENV_MIRROR=mirror, no_proxy="", NO_PROXY="")

        rocmenv(INSTALL)

        assert "10.1.0" in rocmenv("run -- rocminfo").stdout


def test_without_amd_the_distribution_serves_and_says_why(lab):
    host = lab(BUILD_TOOLS_13)
    with StandIn() as amd, dead_address(silent=True) as mirror:
        rocmenv = pointed_at(amd, host, ROCMENV_MIRROR=mirror)

        result = rocmenv(f"install {CARD} --usecase runtime")

    assert "no whole answer came" in result.stdout + result.stderr
    assert [each["release"] for each in json.loads(rocmenv("list --json").stdout)["environments"]] == ["trixie"]
    assert host.infra.package("rocminfo").is_installed
