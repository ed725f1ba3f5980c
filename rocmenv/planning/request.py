"""What the user asked for, and the three inputs that every part of planning reads."""

from typing import Literal

import msgspec

from rocmenv.catalog.base import Channel, KindName, Usecase
from rocmenv.catalog.model import Catalog
from rocmenv.catalog.systems import SystemProfile
from rocmenv.formats.lock import Lock
from rocmenv.formats.record import Scope
from rocmenv.machine.model import Machine

# "keep" neither installs AMD's driver nor removes it.
DriverChoice = Literal["auto", "in-tree", "dkms", "keep"]
# The key in `Request.unavailable` for a sudo that did not grant root.
SUDO = "sudo"


class Request(msgspec.Struct, frozen=True, kw_only=True):
    """What the user asked for, from options, settings or an inventory."""

    # Target names. With none, the cards in the machine are meant.
    targets: tuple[str, ...] = ()
    release: str | None = None
    channel: Channel | None = None
    kind: KindName | None = None
    usecase: Usecase | None = None
    name: str | None = None
    # The environment in use, which is the one meant where several would do.
    selected: str | None = None
    # The directory of the rocmenv.yaml that asks.
    project: str = ""
    extra_packages: tuple[str, ...] = ()
    # Each a workload's name, perhaps with a colon and a back end or a variant, and perhaps with ==VERSION.
    workloads: tuple[str, ...] = ()
    # The environment loses the extra packages and workloads that the request does not name.
    exact: bool = False
    # The Python of the virtual environment, such as 3.12.
    python: str | None = None
    lock: Lock | None = None
    # Whether the named environment was seen to hold the lock's packages, whatever its record says. None if unseen.
    meets_lock: bool | None = None
    # A date or time. An environment that was last refreshed before it gets the newest packages of its release.
    refresh: str = ""
    # A file on the controller of a fleet, to import in place of an install.
    bundle: str | None = None
    driver: DriverChoice = "auto"
    host: bool = True
    environments: bool = True
    keep_kernel: bool = False
    # The files here are an image that another machine will boot.
    bootable: bool = False
    apu_memory_gib: int | None = None
    workarounds: bool = False
    # Refuse a lesser route, and fail on a failed check.
    strict: bool = False
    engine: str | None = None
    mirror: str | None = None
    # What a real install found out of order, each with the reason: a URL, a key of engines.py, or "archive:<system>".
    unavailable: dict[str, str] = {}


class Context(msgspec.Struct, frozen=True):
    """The machine, the profiles and the request."""

    machine: Machine
    catalog: Catalog
    request: Request

    @property
    def system(self) -> SystemProfile:
        """The system's profile. An unknown relative of Debian or Ubuntu has its family's tools, and no offers.

        Planning refuses any other system before it asks for this.
        """
        system, known = self.machine.system, self.catalog.systems
        if system.base in known:
            return known[system.base]
        related = [each for each in known.values() if each.distribution == system.distribution][-1]
        name = system.codename or "unknown"
        return msgspec.structs.replace(
            related, name=name, version=None, aliases=(), python=None, kernels=(), firmware=()
        )

    @property
    def own_scope(self) -> Scope:
        """Where environments that need no root go."""
        return "machine" if self.machine.probed.privilege == "root" else "user"

    def with_machine(self, **fields: object) -> "Context":
        """A copy with these fields of the machine changed."""
        return msgspec.structs.replace(self, machine=msgspec.structs.replace(self.machine, **fields))

    def with_request(self, **fields: object) -> "Context":
        """A copy with these fields of the request changed."""
        return msgspec.structs.replace(self, request=msgspec.structs.replace(self.request, **fields))
