"""What is true of a computer. None always means "unknown"."""

from typing import Literal

import msgspec

from rocmenv.formats.cards import KnownCards
from rocmenv.formats.journal import Journal
from rocmenv.formats.record import Environment, Scope
from rocmenv.versions import Version

# dpkg's words for a package that is ready for use.
SETTLED = ("installed", "triggers-pending", "triggers-awaited")


class Facts(msgspec.Struct, frozen=True):
    """The base of every type that describes a machine."""


class Gpu(Facts, frozen=True, kw_only=True):
    """One physical AMD GPU."""

    target: str | None
    name: str
    pci_address: str
    integrated: bool
    device_id: str | None = None
    revision: str | None = None
    chip: str | None = None
    driver: str | None = None
    # The target as KFD names it, which the profiles may not know yet.
    kfd_target: str | None = None
    kfd_nodes: tuple[int, ...] = ()
    render_minors: tuple[int, ...] = ()
    # Whether KFD tells the runtime the size of the wave save area, as kernels with the Strix Halo fix do.
    exports_cwsr_size: bool | None = None
    pcie_atomics: bool | None = None
    loaded_mec: int | None = None
    loaded_mes: int | None = None
    # In a container, the device nodes that the card needs and that were not passed in.
    missing_devices: tuple[str, ...] = ()


class System(Facts, frozen=True, kw_only=True):
    """The operating system, and what it runs inside.

    `base` and `derivative` are keys of the catalog. `base` is None for a system that the profiles lack.
    """

    name: str
    distribution: str | None
    base: str | None
    # The suite name that its own apt sources use for the base, such as sid where `base` is forky.
    suite: str | None = None
    derivative: str | None = None
    # Its own name for the release, such as kali-rolling.
    codename: str | None = None
    architecture: str | None = None
    wsl: bool = False
    # True only where the kernel is another machine's to change: Docker, Podman, LXC, systemd-nspawn.
    in_container: bool = False
    cgroups: Literal["unified", "hybrid", "legacy"] | None = None
    memory_mb: int | None = None
    # Versions of GCC under /usr/lib/gcc, and of the C++ headers under /usr/include/c++.
    gcc_versions: tuple[int, ...] = ()
    cxx_header_versions: tuple[int, ...] = ()

    @property
    def is_guest(self) -> bool:
        """Whether its kernel, driver and firmware are another system's."""
        return self.wsl or self.in_container


class Kernel(Facts, frozen=True, kw_only=True):
    release: str
    # The true upstream version: (6, 1, 140) for Debian's 6.1.0-37-amd64.
    version: Version
    # Ubuntu's and Debian's ABI number: 45 in 6.8.0-45-generic.
    abi: int | None = None
    flavour: str = ""
    package: str | None = None
    # "custom" is self-built or a third party's; "unknown" is for files that do not tell.
    origin: Literal["distribution", "custom", "unknown"] = "unknown"
    has_amdgpu: bool | None = None
    # Modules that neither its own packages nor DKMS put there, as paths under /lib/modules/RELEASE.
    added_modules: tuple[str, ...] = ()


class DkmsModule(Facts, frozen=True, kw_only=True):
    name: str
    version: str
    built_for: tuple[str, ...] = ()


class Boot(Facts, frozen=True, kw_only=True):
    running: Kernel | None = None
    # The one that the boot loader starts by default.
    next: Kernel | None = None
    # The one that these files would start on a machine of their own. It differs from `next` only in a guest.
    default: Kernel | None = None
    installed: tuple[Kernel, ...] = ()
    loader: Literal["grub", "systemd-boot"] | None = None
    # The value of GRUB_DEFAULT that starts each installed kernel, by release. Empty if the menu cannot be read.
    grub_entries: dict[str, str] = {}
    # True where the owner chose the default entry, so that a new kernel would not boot by itself.
    default_is_fixed: bool = False
    # GRUB_FLAVOUR_ORDER: a kernel of one of these flavours starts before any newer one of another.
    flavour_order: tuple[str, ...] = ()
    secure_boot: bool | None = None
    boot_id: str | None = None
    command_line: tuple[str, ...] = ()
    # Set in modprobe.d or on the command line, as {"amdgpu.cwsr_enable": "0"}.
    module_options: dict[str, str] = {}
    dkms_modules: tuple[DkmsModule, ...] = ()


class FirmwareFile(Facts, frozen=True, kw_only=True):
    """The copy of a file that the kernel would load."""

    path: str
    microcode: int | None = None
    # True for a copy under updates/ or a kernel's own directory, which wins over the distribution's.
    overriding: bool = False


class Package(Facts, frozen=True, kw_only=True):
    version: str
    # dpkg's word: installed, unpacked, half-configured and so on. Packages that are not there at all are left out.
    status: str
    held: bool = False
    automatic: bool = False
    # The source package, where its name differs.
    source: str | None = None


class AptSource(Facts, frozen=True, kw_only=True):
    """One enabled binary source for one suite."""

    path: str
    uri: str
    suite: str
    components: tuple[str, ...]
    signed_by: str | None = None
    # apt then takes it with no key.
    trusted: bool = False


class Unattended(Facts, frozen=True, kw_only=True):
    """The settings of unattended-upgrades."""

    # Its Origins-Pattern, with Allowed-Origins in the same form.
    origins: tuple[str, ...] = ()
    blacklist: tuple[str, ...] = ()
    reboots: bool = False


class Apt(Facts, frozen=True, kw_only=True):
    # Keyed by name; a package of a foreign architecture by name:architecture.
    packages: dict[str, Package] = {}
    # dpkg was interrupted, or left a package unfinished.
    unfinished: bool = False
    sources: tuple[AptSource, ...] = ()
    # The source that carries the base system itself.
    archive: AptSource | None = None
    # None where unattended-upgrades is not installed.
    unattended: Unattended | None = None

    def installed(self, name: str) -> bool:
        package = self.packages.get(name)
        return package is not None and package.status in SETTLED


class Account(Facts, frozen=True, kw_only=True):
    """The person whom the install is for: under sudo that is who called sudo."""

    name: str
    uid: int
    # As the user database has them, and as the login in progress has them.
    groups: tuple[str, ...] = ()
    session_groups: tuple[str, ...] = ()
    has_subordinate_ids: bool = True


class Device(Facts, frozen=True, kw_only=True):
    mode: int
    group: str
    gid: int
    accessible: bool


class Space(Facts, frozen=True, kw_only=True):
    filesystem: int
    free_mb: int


class MissingLibraries(Facts, frozen=True, kw_only=True):
    """What one package that an environment needs has lost. With no paths, the package itself is gone."""

    environment: str
    package: str
    paths: tuple[str, ...] = ()


class SecurityOffers(Facts, frozen=True, kw_only=True):
    """What apt's lists of a security suite have for a system's installed packages."""

    # The day of the newest list, as YYYY-MM-DD.
    published: str
    # The name, the installed version and the one on offer, wherever the two differ.
    versions: tuple[tuple[str, str, str], ...]


class ProbeResults(Facts, frozen=True, kw_only=True):
    """What files cannot tell. The defaults describe a user who has sudo, on a machine with room."""

    format: int = 1
    privilege: Literal["root", "sudo", "none"] = "sudo"
    # None for root itself, and where nothing was probed.
    account: Account | None = None
    devices: dict[str, Device] = {}
    # By purpose: "usr", "opt", "boot", "apt-cache", and "store" and "images" for the scope that this user installs to.
    space: dict[str, Space] = {}
    # False on an appliance that has taken apt and dpkg away, or their permission to run.
    apt_runs: bool = True
    # Why no container engine can run here, whether or not one is installed.
    containers_blocked: str | None = None
    # The container engines on PATH. Docker counts only with a daemon's socket that this user may use.
    engines: tuple[str, ...] = ()
    # Why a Docker that is installed and running is not among them.
    docker_blocked: str | None = None
    # Docker's storage driver: overlay2, or overlayfs with the containerd image store.
    docker_driver: str | None = None
    # Whether this user has the file with which rocmenv makes Podman 4 store images with overlay.
    podman_setting: bool = False
    # Whether AppArmor keeps user namespaces from programs without a profile, such as bubblewrap.
    namespaces_restricted: bool = False
    # The images of recorded environments that their engine no longer has.
    missing_images: tuple[str, ...] = ()
    # The prefixes of recorded virtual environments that are not there.
    missing_prefixes: tuple[str, ...] = ()
    # Why an environment's virtual environment or workloads no longer work, by "scope/name".
    venv_faults: dict[str, str] = {}
    missing_libraries: tuple[MissingLibraries, ...] = ()
    # The PCI addresses of the cards that sysfs lists and that no longer answer.
    silent_cards: tuple[str, ...] = ()
    # Whether a device cgroup hides some of KFD's nodes from this process.
    hidden_nodes: bool = False
    # The volumes in which this user's unfinished builds have compiled.
    compiler_caches: tuple[str, ...] = ()
    # How many this user may run on.
    processors: int | None = None
    # apt's sources that only root may read, and the directories of the machine's store that this user may not.
    private_files: tuple[str, ...] = ()
    # The directory of each scope's store.
    stores: dict[Scope, str] = {}
    # The program that holds dpkg's lock, in words. What dpkg has not finished may then be merely in progress.
    apt_lock_holder: str | None = None
    # For the host under "", and for each container by name. Only `outdated` and a fleet's status ask for them.
    security_offers: dict[str, SecurityOffers] = {}


class Damage(Facts, frozen=True, kw_only=True):
    """A file of a store that cannot be used."""

    scope: Scope
    part: Literal["directory", "journal", "record", "default"]
    path: str
    # Such as "it is empty".
    reason: str
    # The whole sentence, which also names the machine where that is not this computer.
    message: str
    # Whether the store has a sound copy: of the journal beside it, or of a record in the journal.
    has_copy: bool = False
    # The places in a journal's `runs` that hold something other than a run.
    bad_runs: tuple[int, ...] = ()

    @property
    def name(self) -> str:
        """A record's environment, or the file's name."""
        return self.path.rpartition("/")[2].removesuffix(".json")


class Machine(Facts, frozen=True, kw_only=True):
    gpus: tuple[Gpu, ...] = ()
    system: System
    boot: Boot = Boot()
    # By name under amdgpu/, without a compression suffix.
    firmware: dict[str, FirmwareFile] = {}
    apt: Apt = Apt()
    # Group ids by name.
    groups: dict[str, int] = {}
    # The text of each file under /etc that a journal says rocmenv wrote and that is still there.
    # One that this user may not read has only the line passwords.PRIVATE.
    own_files: dict[str, str] = {}
    # The text of the archive's source in the tree of each machine-wide container, by path.
    image_sources: dict[str, str] = {}
    probed: ProbeResults = ProbeResults()
    environments: tuple[Environment, ...] = ()
    journals: dict[Scope, Journal] = {}
    damage: tuple[Damage, ...] = ()
    # The cards that it is expected to have, and why their file cannot be used if it cannot.
    known_cards: KnownCards | None = None
    cards_damage: str | None = None

    @property
    def own_environments(self) -> tuple[Environment, ...]:
        """The environments that rocmenv made."""
        return tuple(each for each in self.environments if not each.external)
