"""The steps that every kind of environment and the host layer share.

An owner is whoever needs a package or a file: "host:kernel", or an environment. What nobody owns any more is removed.
"""

import msgspec

from rocmenv.environments.record import Environment
from rocmenv.planning.packages import PackageSet
from rocmenv.planning.plan import Step


class Payload(msgspec.Struct, frozen=True):
    """A bundle on the machine that a step runs on."""

    path: str
    sha256: str


class InstallPackages(Step, frozen=True, kw_only=True, tag="install_packages"):
    owner: str
    package_set: PackageSet
    # Installed packages that apt must not clear away later, such as the kernel to fall back on.
    protect: tuple[str, ...] = ()
    # Copy the packages that this replaces into the store, for a rollback.
    keep_replaced: bool = False
    # DKMS modules that must be built for a kernel that this brings, or the kernel is taken back.
    must_build: tuple[str, ...] = ()
    # Shell patterns, with {kernel}, for the packages of prebuilt modules that must come with a kernel that this brings.
    must_bring: tuple[str, ...] = ()
    # Room that it takes in /boot.
    boot_mb: int = 0
    # Its packages stand in for all of apt's sources.
    bundle: Payload | None = None


class RemovePackages(Step, frozen=True, kw_only=True, tag="remove_packages"):
    """Gives up an owner's packages and files. A package that something else has come to need stays."""

    owner: str
    remove: tuple[str, ...]
    # Packages to bring back: a kept file's path, or a name.
    restore: tuple[str, ...] = ()
    # False where the owner lives on, and only `remove` and `restore` apply.
    release: bool = True
    # Packages that have become the administrator's. They stay, with the marks that they have now.
    keep: tuple[str, ...] = ()
    # The versions that the plan was made for. The step is refused if one of these has been updated since.
    versions: dict[str, str] = {}
    # Given up together with `owner`, in one transaction.
    other_owners: tuple[str, ...] = ()


class WriteFiles(Step, frozen=True, kw_only=True, tag="config_files"):
    """Writes files of our own. A content of None removes the file."""

    owner: str
    files: dict[str, str | None]


class SetGroups(Step, frozen=True, kw_only=True, tag="device_groups"):
    user: str
    join: tuple[str, ...] = ()
    leave: tuple[str, ...] = ()


class PrepareBoot(Step, frozen=True, kw_only=True, tag="prepare_boot"):
    """Makes the next boot see a changed kernel, firmware or module option, and notes that a reboot is due."""

    rebuild_initramfs: bool = False
    # The release whose initramfs is rebuilt, where it is not the newest. The others stay as they last booted.
    kernel: str | None = None
    update_grub: bool = False
    reboot_due: bool = True


class ClearStore(Step, frozen=True, kw_only=True, tag="clear_store"):
    """Deletes the caches, copies and choices that a store holds once its environments are gone."""

    # Copies of packages that undoing a repair still needs.
    keep: tuple[str, ...] = ()
    # A user's cache directory, which lies outside their store.
    cache: str | None = None


class SaveRecord(Step, frozen=True, kw_only=True, tag="environment_record"):
    """Lists an environment, last of all, so that a half-made one is never listed. A record of None unlists it."""

    name: str
    record: Environment | None


def owner_of(environment: Environment) -> str:
    return f"environment:{environment.name}@{environment.release}"
