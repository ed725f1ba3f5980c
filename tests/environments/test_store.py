import json
import os

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocmenv.environments import quickjson, store
from rocmenv.errors import RefusedError
from rocmenv.formats.record import Environment
from tests.environments.world import install, record, record_path, write

SOUND = record("bad", "/opt/x")
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text('a"\\\n\0é😀'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('a"\\\n\0é😀'), inner, max_size=3),
    max_leaves=5,
)


def test_the_stores_places(monkeypatch):
    assert store.store_directory("user") == os.environ["ROCMENV_HOME"] + "/user"
    monkeypatch.delenv("ROCMENV_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", "relative/and/so/ignored")
    assert store.store_directory("machine") == "/var/lib/rocmenv"
    assert store.store_directory("user") == os.environ["HOME"] + "/.local/share/rocmenv"
    monkeypatch.setenv("XDG_DATA_HOME", "/data")
    assert store.store_directory("user") == "/data/rocmenv"


@pytest.mark.parametrize(("uid", "names"), [(0, ["everyones"]), (1000, ["own", "everyones"])])
def test_root_reads_no_users_store(monkeypatch, uid, names):
    monkeypatch.setattr(os, "geteuid", lambda: uid)
    install("everyones")
    install("own", scope="user")
    assert [each["name"] for each in store.read_records()] == names
    assert store.default_file("user") != store.default_file("machine")


def test_a_typed_record_reads_back_the_same():
    environment = msgspec.convert(record("typed", "/opt/ü", variables={"A": "b"}), Environment)
    write(record_path("typed"), msgspec.json.encode(environment))
    assert msgspec.convert(store.read_record("machine", "typed"), Environment) == environment


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[]",
        b"\xff\x00",
        pytest.param("[" * 100_000, id="deep"),
        json.dumps(SOUND)[:-9],
        json.dumps(SOUND) + "x",
        json.dumps(SOUND | {"name": "other"}),
        json.dumps(SOUND | {"format": "1"}),
        json.dumps(SOUND | {"prefix": None}),
        json.dumps(SOUND | {"targets": "gfx1030"}),
        json.dumps(SOUND | {"variables": {"A;reboot": "1"}}),
        json.dumps(SOUND | {"variables": {"A": 1}}),
    ],
)
def test_a_damaged_record_is_reported_and_spares_the_others(content):
    install("good")
    write(record_path("bad"), content)
    write(record_path("good").with_suffix(".json~"), "half written")
    records, [problem] = store.scan()
    assert [each["name"] for each in records] == ["good"]
    assert problem.code == "damaged-record"
    assert str(record_path("bad")) in problem.message


def test_a_newer_format_is_refused_untouched():
    path = write(record_path("future"), '{"format": 2}')
    with pytest.raises(RefusedError, match="newer rocmenv"):
        store.read_record("machine", "future")
    assert path.read_text() == '{"format": 2}'


def test_a_name_is_never_a_path():
    write(record_path("x").parent.parent / "journal.json", json.dumps(record("../journal", "/")))
    assert store.read_record("machine", "../journal") is None


@given(JSON, st.booleans())
def test_quick_json_agrees_with_json(value, ascii_only):
    assert quickjson.loads(json.dumps(value, ensure_ascii=ascii_only, indent=1).encode() + b"\n") == value
