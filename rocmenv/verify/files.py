"""`verify --file`: the code in a file of this machine, which may be a wheel."""

import bisect
import contextlib
import itertools
import os
import posixpath
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping

from rocmenv.errors import InputError
from rocmenv.textfile import printable
from rocmenv.verify.binaries import ELF, ELF64_LITTLE, MAGICS, read_code
from rocmenv.verify.byte_range import Budget, ByteRange, DamagedError
from rocmenv.verify.coverage import CodeSet, target_in_name
from rocmenv.verify.gpu_code import gather_code_sets, read_code_sets
from rocmenv.verify.offload_bundles import BundleReader
from rocmenv.verify.profile import library_name, load_profile

MAX_LISTED_FILES = 100_000
MAX_WHEEL_BYTES = 32 << 30
# Real wheels expand up to about ten times. Small ones are not held to this.
MAX_EXPANSION = 100
SMALL_WHEEL_BYTES = 256 << 20

_ZIP = b"PK\x03\x04"
_LOOSE_CODE = (".hsaco", ".co", ".kpack")


class LocalFiles:
    @contextlib.contextmanager
    def open(self, path: str) -> Iterator[ByteRange]:
        # Opening a pipe would wait for a writer, and opening a device can set it off.
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise DamagedError("it is not a regular file")
        with open(path, "rb") as stream:
            yield ByteRange(stream, 0, os.fstat(stream.fileno()).st_size)

    def names_under(self, directory: str) -> list[str]:
        names = (name for _, _, names in os.walk(directory) for name in names)
        return list(itertools.islice(names, MAX_LISTED_FILES))


def read_file(path: str, variables: Mapping[str, str]) -> list[CodeSet]:
    files = LocalFiles()
    try:
        with files.open(path) as span:
            is_wheel = span.head(len(_ZIP)) == _ZIP
        if is_wheel:
            return _read_wheel(path)
        return read_code_sets(os.path.realpath(path), files, variables)
    except OSError as error:
        message = f"cannot read {printable(path)}: {error.strerror or error}"
        raise InputError("unreadable-file", message, "check the path; a wheel also needs room in TMPDIR") from None
    except DamagedError as error:
        hint = "give a whole program, library, code object or wheel; if it is a download, fetch it again"
        raise InputError("bad-binary", f"cannot judge {printable(path)}: {error}", hint) from None


class _Wheel:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._paths = sorted(archive.namelist())
        self._listed = Budget(MAX_LISTED_FILES, "kernel files")

    @contextlib.contextmanager
    def open(self, path: str) -> Iterator[ByteRange]:
        """Opens a member as a temporary copy. Seeking backwards in the member would expand it again from its start."""
        with self._archive.open(path) as member, tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(member, copy, 1 << 20)
            yield ByteRange(copy, 0, copy.tell())

    def names_under(self, directory: str) -> list[str]:
        # "0" follows "/".
        first, last = (bisect.bisect_left(self._paths, directory + end) for end in "/0")
        self._listed.spend(last - first)
        return [posixpath.basename(path) for path in self._paths[first:last]]


def _read_wheel(path: str) -> list[CodeSet]:
    try:
        with zipfile.ZipFile(path) as archive:
            _check_limits(archive.infolist(), os.path.getsize(path))
            return _wheel_code_sets(archive, printable(os.path.basename(path)))
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError) as error:
        raise DamagedError(f"it is a zip file that is cut short or corrupt ({error})") from None


def _check_limits(members: list[zipfile.ZipInfo], size: int) -> None:
    """Raises for a wheel that would expand too far, or that is encrypted or oddly compressed.

    zipfile holds a member to its stated size, but only for stored and deflated ones does it do so while it reads.
    """
    Budget(MAX_LISTED_FILES, "members").spend(len(members))
    limit = min(MAX_WHEEL_BYTES, max(SMALL_WHEEL_BYTES, size * MAX_EXPANSION))
    Budget(limit, "bytes when expanded, for a wheel of its size").spend(sum(each.file_size for each in members))
    for member in members:
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.flag_bits & 1:
            raise DamagedError("it has a member that is encrypted, or not compressed as wheels are")


def _wheel_code_sets(archive: zipfile.ZipFile, name: str) -> list[CodeSet]:
    """The code of each binary in a wheel, all of which must serve the card.

    Loose code objects come in sets, and count only where there is nothing else.
    """
    wheel, bundles = _Wheel(archive), BundleReader()
    code_sets: list[CodeSet] = []
    loose: set[str] = set()
    for path in dict.fromkeys(archive.namelist()):
        if path.endswith(_LOOSE_CODE) and (target := target_in_name(posixpath.basename(path))):
            loose.add(target)
        elif _is_binary(archive, path):
            with wheel.open(path) as span:
                try:
                    code = read_code(span, bundles)
                except DamagedError as error:
                    raise DamagedError(f"its member {path!r}: {error}") from None
            library = load_profile().libraries.get(library_name(path))
            if code.bare:
                loose.update(*code.bundles)
            elif code.bundles or code.packs or code.cuda or (library and library.code):
                code_sets += gather_code_sets(code, path, wheel, {})
    return code_sets or [CodeSet(name=name, bundles=[frozenset(loose)] if loose else [])]


def _is_binary(archive: zipfile.ZipFile, path: str) -> bool:
    """Whether a member is a binary that may hold GPU code. Wheels also ship programs for other processors."""
    with archive.open(path) as member:
        head = member.read(32)
    return head.startswith(MAGICS) and (not head.startswith(ELF) or head[4:6] == ELF64_LITTLE)
