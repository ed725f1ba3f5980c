"""A file of a store that cannot be used."""

from typing import Literal

import msgspec

from rocmenv.formats.record import Scope


class Damage(msgspec.Struct, frozen=True, kw_only=True):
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
