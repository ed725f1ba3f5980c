"""The amdgpu firmware files that the kernel would load, and the microcode versions inside them."""

import io
import lzma

from rocmenv.catalog.model import Catalog
from rocmenv.machine.gpus import MES_VERSION_MASK
from rocmenv.machine.kernels import kernel_config
from rocmenv.machine.model import Boot, FirmwareFile
from rocmenv.machine.root import Root

MEC_OFFSET, MES_OFFSET = 16, 352
HEADER_SIZE = MES_OFFSET + 4
MAX_FIRMWARE_MB = 8
MAX_DECODER_MEMORY = 128 << 20
XZ_MAGIC, ZSTD_MAGIC = b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd"


def read_firmware(root: Root, catalog: Catalog, boot: Boot) -> dict[str, FirmwareFile]:
    """The copy of each firmware file that the next kernel would load, by name.

    The kernel looks in every directory for the plain name before it tries a compressed one anywhere.
    """
    kernel = boot.next or boot.running
    top = "/lib/firmware" if root.exists("/lib/firmware") else "/usr/lib/firmware"
    directories = [f"{top}/updates", top]
    if kernel:
        directories = [f"{top}/updates/{kernel.release}", f"{top}/updates", f"{top}/{kernel.release}", top]
    if custom := boot.module_options.get("firmware_class.path"):
        directories.insert(0, "/" + custom.strip("/"))
    listings = {directory: root.names(f"{directory}/amdgpu") for directory in directories}
    places = _version_places(catalog)
    files: dict[str, FirmwareFile] = {}
    for suffix in _loadable_suffixes(kernel_config(root, kernel.release) if kernel else ""):
        for directory, names in listings.items():
            for stored in names:
                name = stored.removesuffix(suffix)
                if name in files or not stored.endswith(f".bin{suffix}"):
                    continue
                path = f"{directory}/amdgpu/{stored}"
                microcode = _microcode(root, path, *places[name]) if name in places else None
                files[name] = FirmwareFile(path=path, microcode=microcode, overriding=directory != top)
    return files


def _loadable_suffixes(config: str) -> list[str]:
    """The endings of the firmware files that a kernel with this configuration loads, in its order."""
    if "CONFIG_FW_LOADER_COMPRESS" not in config:
        return ["", ".zst", ".xz"]
    suffixes = [""]
    if "COMPRESS_ZSTD=y" in config:
        suffixes.append(".zst")
    # Before Linux 5.19 the one switch meant xz.
    if "COMPRESS=y" in config and "COMPRESS_XZ is not set" not in config:
        suffixes.append(".xz")
    return suffixes


def _version_places(catalog: Catalog) -> dict[str, tuple[int, int]]:
    """The offset and the mask of the version in each file whose version matters."""
    sets = [chip.firmware for target in catalog.targets.values() for chip in target.chips]
    mec = {files.mec_file: (MEC_OFFSET, 0xFFFFFFFF) for files in sets if files.mec_file}
    return mec | {files.mes_file: (MES_OFFSET, MES_VERSION_MASK) for files in sets if files.mes_file}


def _microcode(root: Root, path: str, offset: int, mask: int) -> int | None:
    word = (root.data(path, _header, MAX_FIRMWARE_MB) or b"")[offset : offset + 4]
    return int.from_bytes(word, "little") & mask or None if len(word) == 4 else None


def _header(data: bytes) -> bytes:
    """The start of a firmware file, decompressed.

    The compression is told by content and not by name, because a report keeps the plain header under the compressed
    file's name.
    """
    if data.startswith(XZ_MAGIC):
        try:
            return lzma.LZMADecompressor(memlimit=MAX_DECODER_MEMORY).decompress(data, HEADER_SIZE)
        except lzma.LZMAError:
            return b""
    if data.startswith(ZSTD_MAGIC):
        import zstandard

        try:
            return zstandard.ZstdDecompressor().stream_reader(io.BytesIO(data)).read(HEADER_SIZE)
        except zstandard.ZstdError:
            return b""
    return data[:HEADER_SIZE]
