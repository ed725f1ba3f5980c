import contextlib
import io
import random
import struct

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rocmenv.verify import binaries, offload_bundles
from rocmenv.verify.byte_range import ByteRange, DamagedError
from tests.verify.binaries import archive, bundle, code_object, compressed, elf, library, padded

TWO = bundle("gfx90a:xnack-", "gfx10-3-generic")
SAMPLES = {
    "plain": library(TWO, TWO),
    **{f"zstd-{version}": library(compressed(TWO, version), compressed(TWO, version)) for version in (1, 2, 3)},
    **{f"zlib-{version}": library(compressed(TWO, version, "zlib"), TWO) for version in (1, 2, 3)},
    "unpadded": elf({".hip_fatbin": compressed(TWO, 1) + TWO}),
    "archive": archive(library(TWO), b"odd", library(compressed(TWO))),
    "bare": padded(compressed(TWO)) + TWO,
}


def read(data):
    return binaries.read_code(ByteRange(io.BytesIO(data), 0, len(data)))


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_format_gives_the_targets_of_every_bundle(sample):
    assert read(SAMPLES[sample]).bundles == [{"gfx90a:xnack-", "gfx10-3-generic"}] * 2


def test_an_entry_without_code_is_no_target():
    assert read(library(bundle("gfx1030", payload=b""), bundle("gfx803"))).bundles == [{"gfx803"}]


def test_a_magic_inside_a_code_object_starts_no_bundle():
    decoy = padded(b"x") + padded(bundle("gfx1100")) * 2
    assert read(library(bundle("gfx803", payload=decoy))).bundles == [{"gfx803"}]


def test_a_bare_code_object_names_its_target():
    code = read(code_object("gfx906:sramecc+:xnack-"))
    assert (code.bare, code.bundles) == (True, [{"gfx906:sramecc+:xnack-"}])


def test_an_object_with_relocatable_device_code_names_its_targets_in_sections():
    stem = "__CLANG_OFFLOAD_BUNDLE__"
    sections = {f"{stem}hip-amdgcn-amd-amdhsa--gfx900": b"BC", f"{stem}host-x86_64-pc-linux-gnu-": b"\0"}
    assert read(elf(sections)).bundles == [{"gfx900"}]


def test_a_split_library_names_its_packs_and_its_emptied_section_is_not_read():
    reference = msgspec.msgpack.encode(
        {"kernel_name": "lib/a.so", "kpack_search_paths": ["../.kpack/a_@GFXARCH@.kpack"]}
    )
    code = read(elf({".hip_fatbin": b"left over", ".rocm_kpack_ref": reference}))
    assert (code.packs, code.bundles) == (["../.kpack/a_@GFXARCH@.kpack"], [])


def test_only_the_tables_are_read():
    class Counting(io.BytesIO):
        total = 0

        def read(self, size):
            self.total += size
            return super().read(size)

    big = bundle("gfx1030", payload=random.Random(1).randbytes(4 << 20))
    data = library(big, compressed(big))
    stream = Counting(data)
    assert len(binaries.read_code(ByteRange(stream, 0, len(data))).bundles) == 2
    assert stream.total < len(data) / 20


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "it is empty"),
        (b"#!/bin/sh\n", "not a program"),
        (b"\x7fELF\x01\x01" + bytes(60), "not a 64-bit"),
        (elf({".hip_fatbin": b"rubbish"}), "not an offload bundle"),
        (elf({".hip_fatbin": TWO[:-1]}), "a code object runs past the end"),
        (elf({".hip_fatbin": compressed(TWO)[:-1]}), "a compressed bundle runs past the end"),
        (elf({".hip_fatbin": compressed(TWO, 1)[:-1]}), "a compressed bundle runs past the end"),
        (b"CCOB\x04\x00\x01\x00" + bytes(40), "too new"),
        (b"CCOB\x03\x00\x01\x00" + bytes(40), "cut short or corrupt|not an offload bundle"),
        (compressed(compressed(TWO)), "not an offload bundle"),
        (offload_bundles.PLAIN + struct.pack("<Q", 2**63) + bytes(1 << 17), "limit of 65,536 bytes"),
        (offload_bundles.PLAIN + struct.pack("<QQQQ", 1, 0, 0, 2**62), "limit of 65,536 bytes"),
        (bundle() * (offload_bundles.MAX_BUNDLES + 1), "limit of 20,000 offload bundles"),
        (archive(*[b""] * (binaries.MAX_MEMBERS + 1)), "limit of 10,000 members"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused_with_the_reason(data, reason):
    with pytest.raises(DamagedError, match=reason):
        read(data)


@pytest.mark.parametrize(
    ("module", "limit", "data"),
    [
        (offload_bundles, "MAX_ENTRIES", library(TWO, TWO)),
        (offload_bundles, "MAX_PADDING_BYTES", library(TWO)),
        (offload_bundles, "MAX_EXPANDED_BYTES", compressed(TWO, 1)),
        (binaries, "MAX_SECTIONS", archive(elf({}), elf({}), elf({}))),
        (binaries, "MAX_NAME_BYTES", library(TWO)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_limit_holds_for_the_file_as_a_whole(monkeypatch, module, limit, data):
    read(data)
    monkeypatch.setattr(module, limit, 5)
    with pytest.raises(DamagedError, match="limit of 5 "):
        read(data)


@pytest.mark.parametrize("data", [elf({".hip_fatbin": TWO}), TWO, compressed(TWO, 1), compressed(TWO)], ids=len)
def test_a_file_cut_anywhere_is_refused(data):
    for length in range(len(data)):
        with pytest.raises(DamagedError):
            read(data[:length])


SMALL = [
    *(elf({".hip_fatbin": each + b"\0" + each}) for each in (TWO, compressed(TWO, 1), compressed(TWO, 2, "zlib"))),
    archive(elf({".hip_fatbin": compressed(TWO)}), elf({".rocm_kpack_ref": b"\x81\xb2kpack_search_paths\x91\xa1a"})),
]
PATCHES = st.binary(min_size=1, max_size=8) | st.sampled_from([bytes(8), b"\xff" * 8, b"\xff" * 2, b"CCOB"])


@settings(max_examples=400)
@given(st.sampled_from(SMALL), st.lists(st.tuples(st.integers(0, 900), PATCHES), min_size=1, max_size=4))
def test_a_corrupted_file_is_read_or_refused(sample, patches):
    data = bytearray(sample)
    for position, patch in patches:
        position %= len(data)
        data[position : position + len(patch)] = patch
    with contextlib.suppress(DamagedError):
        assert all(found and all(target.isascii() for target in found) for found in read(bytes(data)).bundles)
