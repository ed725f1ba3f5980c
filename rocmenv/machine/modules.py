"""Which modules a kernel has: amdgpu, and those that somebody added beside its own."""

from posixpath import basename
from typing import NamedTuple

from rocmenv.machine.model import Apt
from rocmenv.machine.root import Root
from rocmenv.machine.text import only_lines

DRIVER_MODULE = "amdgpu"
MODULE_TREES = ("/lib/modules", "/usr/lib/modules")
PACKAGE_LISTS = "/var/lib/dpkg/info"
DKMS_TREE = "/var/lib/dkms"
DKMS_DIRECTORY = "updates/dkms/"
MAX_INDEX_MB = 8
_DRIVER_FILE = f"/{DRIVER_MODULE}.ko"


class Modules(NamedTuple):
    has_amdgpu: bool | None = None
    added: tuple[str, ...] = ()


def read_modules(root: Root, release: str, apt: Apt) -> Modules:
    """Reads a kernel's modules from depmod's index. Without one, as in a guest or an old report, nothing is known."""
    tree = next((f"{top}/{release}" for top in MODULE_TREES if root.exists(f"{top}/{release}/modules.dep")), None)
    if tree is None:
        return Modules()
    packaged, built = _packaged(root, release, apt), _built_by_dkms(root, release)

    def is_added(path: str) -> bool:
        is_own = path.startswith("kernel/") if packaged is None else path in packaged
        return not (is_own or path.startswith(DKMS_DIRECTORY) or module_name(path) in built) and ".ko" in path

    def of_interest(index: bytes) -> bytes:
        paths = (line.partition(":")[0] for line in index.decode(errors="replace").splitlines())
        return "".join(f"{path}:\n" for path in paths if _DRIVER_FILE in path or is_added(path)).encode()

    index = root.data(f"{tree}/modules.dep", of_interest, MAX_INDEX_MB)
    if index is None:
        return Modules()
    paths = [line.removesuffix(":") for line in index.decode().splitlines()]
    added = tuple(path for path in paths if _DRIVER_FILE not in path)
    is_module = len(added) < len(paths)
    return Modules(is_module or bool(root.text(f"{tree}/modules.builtin", only_lines(f".*{_DRIVER_FILE}"))), added)


def module_name(path: str) -> str:
    return basename(path).partition(".ko")[0]


def _built_by_dkms(root: Root, release: str) -> set[str]:
    """The names of the modules that DKMS built for this kernel.

    Their path does not always tell: on a derivative that DKMS does not know, it puts each module where the module's
    maker says.
    """
    trees = (f"{DKMS_TREE}/{name}" for name in root.names(DKMS_TREE))
    builds = (f"{tree}/{version}/{release}" for tree in trees for version in root.names(tree))
    directories = (f"{build}/{architecture}/module" for build in builds for architecture in root.names(build))
    return {module_name(name) for directory in directories for name in root.names(directory)}


def _packaged(root: Root, release: str, apt: Apt) -> set[str] | None:
    """The paths in the packages that are named after this kernel, or None if dpkg lists none.

    The lists are long, so they are read with `Root.read`, which keeps them out of a report. The report's modules.dep
    holds only amdgpu and the modules that they lack.
    """
    names = (name for name in apt.packages if release in name and "-headers-" not in name and "-tools-" not in name)
    lists = list(filter(None, (root.resolve(f"{PACKAGE_LISTS}/{name}.list") for name in names)))
    text = b"".join(root.read(path, MAX_INDEX_MB << 20) or b"" for path in lists).decode(errors="replace")
    return {line.partition(f"/{release}/")[2] for line in text.splitlines()} if lists else None
