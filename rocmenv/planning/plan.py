"""A plan: the steps that take a machine to what was asked, and what the user should know about them."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from rocmenv.catalog.base import Size
from rocmenv.formats.cards import KnownCards
from rocmenv.formats.record import Environment, Scope

Severity = Literal["error", "warning", "info"]
DriverInUse = Literal["in-tree", "dkms", "none"]
# The bytes in each megabyte of a `Size`.
MB = 1_000_000
# The id of the note on what a compilation takes, which is printed before the steps.
LONG_BUILD = "long-build"


class Note(msgspec.Struct, frozen=True, omit_defaults=True):
    """Something that a plan tells the user."""

    id: str
    severity: Severity
    message: str
    # What to run about it later.
    command: str | None = None


class Step(msgspec.Struct, frozen=True, kw_only=True, tag_field="role"):
    """One change. A subclass's tag names the Ansible role that applies it, and its own fields are that role's input.

    Steps run in the order listed. Each change of scope starts another play.
    """

    summary: str
    reason: str
    scope: Scope = "machine"
    size: Size | None = None
    # The key of `ProbeResults.space` that `size.disk_mb` is taken from.
    lands_in: str = "usr"
    # More room that it needs there only while it runs.
    scratch_mb: int = 0
    # Directories of a store that it deletes or replaces, so that a plan can say who uses them.
    deletes: tuple[str, ...] = ()


class Contribution(msgspec.Struct, frozen=True, kw_only=True):
    """What one part of planning adds to a plan."""

    steps: tuple[Step, ...] = ()
    notes: tuple[Note, ...] = ()
    reboot: bool = False
    relogin: bool = False

    def __add__(self, other: "Contribution") -> "Contribution":
        return Contribution(
            steps=tuple(self.steps + tuple(step for step in other.steps if step not in self.steps)),
            notes=tuple(dict.fromkeys(self.notes + other.notes)),
            reboot=self.reboot or other.reboot,
            relogin=self.relogin or other.relogin,
        )


class HostSummary(msgspec.Struct, frozen=True, kw_only=True):
    """What a plan does to the host layer."""

    driver: DriverInUse = "none"
    install: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    reboot: bool = False
    relogin: bool = False


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    action: str
    title: str
    host: HostSummary = HostSummary()
    environments: tuple[Environment, ...] = ()
    steps: tuple[Step, ...] = ()
    notes: tuple[Note, ...] = ()
    # The routes that ranked next, in words.
    alternatives: tuple[str, ...] = ()
    # The id of the run that this plan finishes undoing.
    undoes: str | None = None
    # The cards that the machine is expected to have once this has run. None leaves that as it is.
    cards: KnownCards | None = None


def first_few(names: Sequence[str], shown: int) -> str:
    """Names the first few, and counts the rest."""
    return ", ".join(names[:shown]) + (f" and {len(names) - shown} more" if len(names) > shown else "")
