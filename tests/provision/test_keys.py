import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocmenv.catalog.releases import Key
from rocmenv.errors import RefusedError
from rocmenv.openpgp import armored, expired_on, split_keys
from rocmenv.provision.download import _proxies
from rocmenv.provision.keys import fetch_key
from tests.standins.server import dead_address, shared_key
from tests.standins.signing import SigningKey

URLS = ("https://repo.amd.com/rocm/packages-multi-arch/gpg/rocm.gpg", "https://repo.amd.com/rocm/packages/gpg/rocm.gpg")
ARCHIVE_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")


def fetch(urls=URLS[:1], **limits):
    return fetch_key(Key(urls=urls, fingerprint=shared_key("core").fingerprint), **limits).encode()


def failure(**how):
    with pytest.raises(RefusedError) as caught:
        fetch(**how)
    return caught.value


@pytest.mark.parametrize(
    "shape",
    [
        lambda ours, other: ours.armored,
        lambda ours, other: ours.binary,
        lambda ours, other: (
            b"\xef\xbb\xbf" + ours.armored.replace(b"--\n\n", b"--\nVersion: 1\n\n").replace(b"\n", b"\r\n")
        ),
        lambda ours, other: other.armored + ours.armored,
        lambda ours, other: other.binary + ours.binary + other.binary,
        lambda ours, other: armored(ours.binary + other.binary).encode(),
    ],
    ids=["armored", "binary", "windows", "two-blocks", "binary-keyring", "armored-keyring"],
)
def test_the_named_key_and_nothing_else_comes_through(amd, shape):
    amd.fail("*", shape(amd.keys["core"], amd.keys["radeon"]))
    assert fetch() == amd.keys["core"].armored


@pytest.mark.parametrize(
    ("fault", "code", "said", "requests"),
    [
        (403, "key-unreachable", "answered 403", 1),
        (404, "key-unreachable", "answered 404", 1),
        (503, "key-unreachable", "answered 503", 3),
        ("cut", "key-unreachable", "cut off", 3),
        ("portal", "key-invalid", "web page", 1),
        (b"", "key-mismatch", "no key", 1),
        (b"-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nmQEN", "key-invalid", "cut off", 1),
        (bytes(300_000), "key-unreachable", "longer than", 1),
    ],
    ids=lambda value: "bytes" if isinstance(value, bytes) else None,
)
def test_each_fault_is_named_and_only_a_passing_one_is_retried(amd, fault, code, said, requests):
    amd.fail("*", fault)
    error = failure()
    assert (error.code, said in error.message, len(amd.requests)) == (code, True, requests)


@pytest.mark.parametrize("fault", ["stall", "trickle"])
def test_a_slow_answer_is_given_up_on(amd, fault):
    amd.fail("*", fault)
    assert "within 0.1 s" in failure(seconds=0.1, attempts=1).message


def test_an_expired_key_is_refused_with_its_date(amd):
    key = SigningKey(expired=True)
    amd.fail("*", key.armored)
    with pytest.raises(RefusedError, match=r"expired on \d{4}-"):
        fetch_key(Key(urls=URLS, fingerprint=key.fingerprint))


def test_a_wrong_key_names_both_fingerprints_even_if_another_address_is_down(amd):
    amd.fail("*multi-arch*", 403)
    amd.fail("*", amd.keys["radeon"].armored)
    assert all(key.fingerprint in failure(urls=URLS).message for key in amd.keys.values())


@pytest.mark.parametrize(("pattern", "fault", "times"), [("*multi-arch*", 403, 9), ("*", 500, 3)])
def test_the_next_address_or_attempt_can_succeed(amd, pattern, fault, times):
    amd.fail(pattern, fault, times=times)
    assert fetch(URLS) == amd.keys["core"].armored


def test_proxies_come_from_the_environment_and_else_from_apt(amd, monkeypatch):
    with dead_address() as nowhere:
        monkeypatch.setenv("ROCMENV_MIRROR", nowhere.replace("//", "//user:secret@"))
        assert failure().message.endswith(f"{nowhere}/{URLS[0][8:]}: connection refused")
        if shutil.which("apt-config"):
            with open(os.environ["APT_CONFIG"], "a") as settings:
                settings.write(f'Acquire::http::Proxy "{amd.url}";\n')
            assert fetch() == amd.keys["core"].armored
        monkeypatch.setenv("http_proxy", nowhere)
        assert "the proxy cannot be reached" in failure().message
        monkeypatch.setenv("http_proxy", amd.url)
        assert fetch() == amd.keys["core"].armored


@pytest.mark.skipif(not shutil.which("apt-config"), reason="needs apt")
@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ('Acquire::https::Proxy "false";', {}),
        ('Acquire::https::Proxy::repo.amd.com "DIRECT";', {}),
        ('Acquire::https::Proxy::other.example "DIRECT";', {"https": "http://cache.example:3142"}),
    ],
)
def test_apts_proxy_is_chosen_as_apt_chooses_it(amd, own, expected):
    with open(os.environ["APT_CONFIG"], "a") as settings:
        settings.write(f'Acquire::http::Proxy "http://cache.example:3142";\n{own}\n')
    assert _proxies(URLS[0]) == expected


@pytest.mark.skipif(not (shutil.which("gpg") and ARCHIVE_KEYRING.exists()), reason="needs gpg and Debian's keyring")
def test_gpg_agrees_about_real_keys(tmp_path):
    def primary_keys(data):
        command = ["gpg", "--homedir", tmp_path, "--no-autostart", "--with-colons", "--show-keys"]
        listing = subprocess.run(command, input=data, capture_output=True, check=True).stdout.decode()
        return [key.split("\nfpr:")[1].split(":")[8] for key in f"\n{listing}".split("\npub:")[1:]]

    keys = split_keys(ARCHIVE_KEYRING.read_bytes())
    assert list(keys) == primary_keys(ARCHIVE_KEYRING.read_bytes())
    fingerprint, packets = list(keys.items())[1]
    assert primary_keys(armored(packets).encode()) == [fingerprint]


@given(place=st.integers(0, 600), junk=st.binary(max_size=4), cut=st.integers(0, 4))
def test_a_damaged_file_never_passes_other_key_material_or_crashes(place, junk, cut):
    key = shared_key("core")
    material = key.binary[3 : 3 + int.from_bytes(key.binary[1:3], "big")]
    with contextlib.suppress(ValueError):
        keys = split_keys(key.binary[:place] + junk + key.binary[place + cut :])
        assert key.fingerprint not in keys or material in keys[key.fingerprint]
        expired_on(key.fingerprint, keys.get(key.fingerprint, b""))
