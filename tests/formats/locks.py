"""A small lock, and the record that goes with it."""

import msgspec

from rocmenv.formats.lock import Base, Lock, Pin
from rocmenv.formats.record import Environment
from tests.environments import world

LOCK = Lock(
    name="old",
    release="trixie",
    usecase="hip",
    targets=("gfx803",),
    extra_packages=("bc",),
    base=Base(suite="trixie", source="registry", digest="sha256:" + "b" * 64),
    snapshot="20261225T070000Z",
    packages={"libc6": Pin(version="2.41-12", sha256="c" * 64), "g++": Pin(version="4:14.2.0-1", sha256=None)},
)
RECORD = msgspec.convert(
    world.record("old", "/usr", kind="container", channel="distro", release="trixie", targets=LOCK.targets), Environment
)
