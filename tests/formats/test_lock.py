import json

import msgspec
import pytest

from rocmenv.errors import InputError
from rocmenv.formats.checksum import LARGEST_BYTES, seal
from rocmenv.formats.lock import Pin, read_lock
from tests.formats.locks import LOCK

TEXT = seal(LOCK)


def read(tmp_path, data):
    (tmp_path / "rocmenv.lock").write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_lock(str(tmp_path / "rocmenv.lock"))


@pytest.mark.parametrize(
    "saved",
    [
        TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        json.dumps(json.loads(TEXT), sort_keys=True),
    ],
    ids=["plain", "crlf", "bom", "utf-16", "reformatted"],
)
def test_a_change_of_layout_is_no_edit(tmp_path, saved):
    assert read(tmp_path, saved) == LOCK


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (TEXT.replace("2.41-12", "2.41-13"), "edited or damaged"),
        (TEXT.replace('"checksum"', '"sum"'), "no checksum"),
        (TEXT.replace('"format": 1', '"format": 2'), "newer rocmenv"),
        (TEXT.replace('  "name"', '<<<<<<< HEAD\n  "name"'), "unfinished merge"),
        (TEXT[:200], "not the JSON"),
        ("", "not the JSON"),
        ("[" * 100_000, "not the JSON"),
        ("[]", "no format version"),
        (" " * (LARGEST_BYTES + 1), "larger than 4 MB"),
        (seal(msgspec.structs.replace(LOCK, packages={"-o x": Pin(version="1", sha256=None)})), "not valid"),
        (seal(msgspec.structs.replace(LOCK, packages={"a1": Pin(version="1 $(id)", sha256=None)})), "not valid"),
        (seal(msgspec.structs.replace(LOCK, snapshot="/e id")), "not valid"),
    ],
    ids=lambda value: value[:20],
)
def test_anything_else_is_refused_with_its_cause(tmp_path, saved, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, saved)


def test_no_depth_of_nesting_is_a_crash(tmp_path):
    for depth in range(900, 1000):
        with pytest.raises(InputError):
            read(tmp_path, '{"format": 1, "checksum": "", "name": ' + "[" * depth + "]" * depth + "}")


def test_a_directory_is_no_lock(tmp_path):
    with pytest.raises(InputError, match="Is a directory"):
        read_lock(str(tmp_path))
