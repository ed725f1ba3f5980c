"""AMD's apt key, as people have it on disk."""

import msgspec
import pytest

from tests.doctor.patients import AMD, Files
from tests.machines import shipped_catalog
from tests.standins.signing import SigningKey

KEY = "/etc/apt/keyrings/rocm.gpg"
GOOD, EXPIRED = SigningKey(), SigningKey(expired=True)


def machine(tmp_path, key):
    """Its profiles take `key` for AMD's."""
    catalog = shipped_catalog()
    release = catalog.releases["6.4.1"]
    release = msgspec.structs.replace(release, key=msgspec.structs.replace(release.key, fingerprint=key.fingerprint))
    return Files(tmp_path, "noble", catalog=msgspec.structs.replace(catalog, releases={"6.4.1": release}))


def complaints(files):
    return [evidence.text for finding in files.problems().values() for evidence in finding.evidence]


@pytest.mark.parametrize(
    ("path", "data"), [(KEY, GOOD.binary), ("/etc/apt/keyrings/rocm.asc", GOOD.armored)], ids=["gpg", "asc"]
)
def test_a_good_key_passes(path, data, tmp_path):
    assert complaints(machine(tmp_path, GOOD).source(key=path).write(path, data)) == []


def test_a_key_in_the_shared_keyrings_or_in_the_source_passes(tmp_path):
    files = machine(tmp_path, GOOD).source().write("/etc/apt/trusted.gpg.d/rocm.gpg", GOOD.binary)
    assert complaints(files) == []
    block = "".join(f" {line or '.'}\n" for line in GOOD.armored.decode().splitlines())
    stanza = f"Types: deb\nURIs: {AMD}/rocm/apt/6.4.1\nSuites: noble\nComponents: main\nSigned-By:\n{block}"
    files.remove("/etc/apt/trusted.gpg.d/rocm.gpg").remove("/etc/apt/sources.list.d/rocm.list")
    assert complaints(files.write("/etc/apt/sources.list.d/rocm.sources", stanza)) == []


@pytest.mark.parametrize(
    "data",
    [GOOD.armored, EXPIRED.binary, GOOD.binary[:100], b"", b"<html>"],
    ids=["armor", "other", "cut", "empty", "page"],
)
def test_what_apt_cannot_use_is_named(data, tmp_path):
    (text,) = complaints(machine(tmp_path, GOOD).source(key=KEY).write(KEY, data))
    assert text.endswith(f"apt cannot read AMD's key from {KEY}")


def test_an_expired_copy_is_named(tmp_path):
    files = machine(tmp_path, EXPIRED).source().write("/etc/apt/trusted.gpg.d/rocm.gpg", EXPIRED.binary)
    (text,) = complaints(files)
    assert "expired on 20" in text
