"""A record's details are written back exactly as they were read."""

import json

import msgspec
import pytest

from rocmenv.formats.record import Environment
from tests.formats.locks import LOCK, RECORD


@pytest.mark.parametrize(
    "details",
    [
        {},
        {"engine": "docker", "runtime": None, "image": "localhost/a:1"},
        {"tree": "/trees/a", "usual_runtime_fails": True, "runtime": "runc", "image": "a", "engine": "podman"},
        {"lock": json.loads(msgspec.json.encode(LOCK)), "engine": "podman", "image": "a"},
    ],
)
def test_details_keep_their_keys_and_their_order(details):
    record = msgspec.structs.replace(RECORD, details=details)
    stored = msgspec.json.encode(record)
    for read in (msgspec.json.decode(stored, type=Environment), msgspec.convert(json.loads(stored), Environment)):
        assert read == record
        assert msgspec.json.encode(read) == stored
