"""Finds the GPU code in one binary: a program, a library, an object, a static archive or a bare code object."""

import re
from functools import cache
from typing import Any

import msgspec
from elftools.elf.structs import ELFStructs

from rocmenv.verify.byte_range import Budget, ByteRange, DamagedError
from rocmenv.verify.offload_bundles import COMPRESSED, PLAIN, BundleReader, target_in

ELF = b"\x7fELF"
ARCHIVE = b"!<arch>\n"
MAGICS = (ELF, ARCHIVE, PLAIN, COMPRESSED)

MAX_SECTIONS = 100_000
MAX_MEMBERS = 10_000
MAX_NAME_BYTES = 16 << 20
MAX_REFERENCE_BYTES = 64 << 10

ELF64_LITTLE = b"\x02\x01"
_EXTENDED_INDEX = 0xFFFF
_NOTE_TARGET = re.compile(rb"amdhsa\.target.{1,2}(amdgcn-amd-amdhsa-[\w:+-]{1,80})", re.DOTALL)


class Code(msgspec.Struct, kw_only=True):
    """The GPU code that was found in one binary."""

    # The targets of each bundle. A program needs its card's in every bundle that it uses.
    bundles: list[frozenset[str]] = []
    # Where AMD's split libraries keep their code: paths from the binary's directory, each with a place for the target.
    packs: list[str] = []
    # It is GPU code itself, and usually one of a set with a file for each target.
    bare: bool = False
    cuda: bool = False


class _PackReference(msgspec.Struct):
    kpack_search_paths: list[str]


def read_code(span: ByteRange, bundles: BundleReader | None = None) -> Code:
    """Finds the GPU code in a binary. Raises DamagedError for bytes that are none of these formats, or are broken.

    The members of a wheel share one `bundles`, so that its limits hold for them together.
    """
    bundles = bundles or BundleReader()
    reader = _Reader(bundles)
    magic = span.head(len(PLAIN))
    if not magic.startswith(MAGICS):
        raise DamagedError("it is not a program, library, code object or wheel" if magic else "it is empty")
    if magic.startswith(ARCHIVE):
        reader.archive(span)
    elif magic.startswith(ELF):
        reader.elf(span)
    else:
        return Code(bundles=bundles.read(span), bare=True)
    return reader.code


class _Reader:
    def __init__(self, bundles: BundleReader) -> None:
        self.code = Code()
        self._bundles = bundles
        self._sections = Budget(MAX_SECTIONS, "sections")
        self._names = Budget(MAX_NAME_BYTES, "bytes of section names")

    def archive(self, span: ByteRange) -> None:
        members = Budget(MAX_MEMBERS, "members")
        position = len(ARCHIVE)
        while position < span.size:
            members.spend()
            header = span.read(position, 60, "a member's header")
            if not header[48:58].strip().isdigit():
                raise DamagedError("it is corrupt: a member has no size")
            member = span.part(position + 60, int(header[48:58]), "a member")
            if member.head(len(ELF)) == ELF:
                self.elf(member)
            position += 60 + member.size + member.size % 2

    def elf(self, span: ByteRange) -> None:
        if span.read(4, 2, "the ELF header") != ELF64_LITTLE:
            raise DamagedError("it is not a 64-bit little-endian ELF file, as all of ROCm's are")
        header = _structs().Elf_Ehdr.parse(span.read(0, 64, "the ELF header"))
        on_gpu = header.e_machine == "EM_AMDGPU"
        self.code.bare |= on_gpu
        sections = self._named_sections(span, header)
        split = any(name == b".rocm_kpack_ref" for name, _ in sections)
        relocatable = set()
        for name, section in sections:
            if section.sh_type == "SHT_NOBITS":
                continue
            content = span.part(section.sh_offset, section.sh_size, "a section")
            if name == b".hip_fatbin" and not split:
                self.code.bundles += self._bundles.read(content)
            elif name == b".rocm_kpack_ref":
                self.code.packs = _pack_paths(content)
            elif name == b".nv_fatbin":
                self.code.cuda = True
            elif name == b".note" and on_gpu:
                self.code.bundles += _stated_target(content)
            elif name.startswith(PLAIN) and content.size and (target := target_in(name)):
                relocatable.add(target)
        self.code.bundles += [frozenset(relocatable)] if relocatable else []

    def _named_sections(self, span: ByteRange, header: Any) -> list[tuple[bytes, Any]]:
        """The name and header of each section that may hold GPU code.

        ELFFile is not used: it would parse hash tables, and trust every size.
        """
        if not header.e_shoff:
            return []
        parse = _structs().Elf_Shdr.parse
        first = parse(span.read(header.e_shoff, 64, "the section table"))
        count = header.e_shnum or first.sh_size
        self._sections.spend(count)
        table = span.read(header.e_shoff, count * 64, "the section table")
        entries = [table[start : start + 64] for start in range(0, len(table), 64)]
        index = first.sh_link if header.e_shstrndx == _EXTENDED_INDEX else header.e_shstrndx
        if index >= count:
            raise DamagedError("it is corrupt: its sections have no names")
        strings = parse(entries[index])
        self._names.spend(strings.sh_size)
        names = span.read(strings.sh_offset, strings.sh_size, "the section names")
        starts = (int.from_bytes(entry[:4], "little") for entry in entries)
        named = (
            (names[start : start + 128].partition(b"\0")[0], entry)
            for start, entry in zip(starts, entries, strict=True)
        )
        wanted = (b".hip_fatbin", b".rocm_kpack_ref", b".nv_fatbin", b".note")
        # A name counts once, so that repeating a section cannot multiply the work.
        distinct = {name: entry for name, entry in named if name in wanted or name.startswith(PLAIN)}
        return [(name, parse(entry)) for name, entry in distinct.items()]


@cache
def _structs() -> Any:
    structs = ELFStructs(little_endian=True, elfclass=64)
    structs.create_basic_structs()
    structs.create_advanced_structs()
    return structs


def _stated_target(note: ByteRange) -> list[frozenset[str]]:
    """The target in a code object's metadata. From version 4 that stands at the end, and the rest can be megabytes."""
    found = _NOTE_TARGET.search(note.rest(max(0, note.size - 4096)).head(4096))
    target = found and target_in(found[1])
    return [frozenset([target])] if target else []


def _pack_paths(reference: ByteRange) -> list[str]:
    try:
        return msgspec.msgpack.decode(reference.head(MAX_REFERENCE_BYTES), type=_PackReference).kpack_search_paths[:16]
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        # The section may be padded or of a later format. The library is then not provable, which is no fault of its.
        return []
