"""What an inspection finds. A report holds all of this, so it keeps nothing of a file but the part that matters."""

from typing import Literal

from rocmenv.machine.model import Facts, Machine

# Stands for the directories in the loader's configuration, as if they were a variable's.
LOADER_PATH = "ld.so.conf"


class Line(Facts, frozen=True):
    path: str
    number: int
    text: str


class Setting(Facts, frozen=True, kw_only=True):
    """One assignment of a variable. Of a search path, only the directories that name ROCm are kept."""

    name: str
    value: str
    path: str
    line: int | None = None
    scope: Literal["process", "login", "service"]
    unit: str | None = None
    # The ROCm trees that its directories lie in, in order.
    trees: tuple[str, ...] = ()
    dangling: bool = False


class Service(Facts, frozen=True, kw_only=True):
    """A systemd unit for a program that computes on the GPU."""

    unit: str
    path: str
    line: int | None = None
    user: str = "root"
    # Which of the groups that own the GPU's devices it runs with. None where the account is not a local one.
    groups: tuple[str, ...] | None = None


class Tree(Facts, frozen=True, kw_only=True):
    """A ROCm in the machine's own file system."""

    prefix: str
    version: str | None = None
    # The directory of rocBLAS's kernel files, and the targets that their names hold.
    kernels: str | None = None
    targets: tuple[str, ...] = ()
    # The names of the HIP and HSA libraries in it.
    runtimes: tuple[str, ...] = ()


class Torch(Facts, frozen=True, kw_only=True):
    """An installed PyTorch. `tree` is its own directory, with the version of HIP that it was built for."""

    tree: Tree
    version: str
    line: int
    build: Literal["rocm", "cuda", "cpu"]
    # Whether it is in the Python environment that is active.
    active: bool = False


class VendorSource(Facts, frozen=True, kw_only=True):
    path: str
    line: int | None = None
    uri: str
    suite: str
    components: tuple[str, ...] = ()
    signed_by: str | None = None
    # The fingerprint of each key that apt trusts for it, with the day on which it expired if it has. None if unknown.
    keys: dict[str, str | None] | None = None
    # Whether apt holds its index. None where it holds none at all.
    fetched: bool | None = None


class Slot(Facts, frozen=True, kw_only=True):
    has_address_space: bool | None = None
    # The kernel's word for what the IOMMU does with its requests: identity, DMA, DMA-FQ, or "off".
    iommu: str | None = None


class Inspection(Facts, frozen=True, kw_only=True):
    format: int = 1
    settings: tuple[Setting, ...] = ()
    services: tuple[Service, ...] = ()
    trees: tuple[Tree, ...] = ()
    torches: tuple[Torch, ...] = ()
    # Lines in modprobe.d that keep the driver from loading.
    blacklists: tuple[Line, ...] = ()
    loaded_driver: Literal["in-tree", "dkms"] | None = None
    stale_dkms_trees: tuple[str, ...] = ()
    # The first error in each of the driver's build logs.
    build_errors: tuple[Line, ...] = ()
    dkms_key_enrolled: bool | None = None
    # By PCI address.
    slots: dict[str, Slot] = {}
    # Which of the compute devices are in /dev. None where /dev cannot be seen.
    device_nodes: tuple[str, ...] | None = None
    has_nvidia: bool = False
    # The prefixes whose hipcc would choose an nvcc that is here, unless it is told otherwise.
    drawn_to_nvcc: tuple[str, ...] = ()
    has_display_manager: bool = False
    programs_linked: bool = False
    sources: tuple[VendorSource, ...] = ()
    # The origins that apt's preferences name.
    pinned_origins: tuple[str, ...] = ()


class InspectedMachine(Machine, frozen=True, kw_only=True):
    inspection: Inspection = Inspection()
