"""Changes to variables that can be taken back.

For each variable that it changes, an activation exports the value before and the value after, leaving out the one
that was unset. That is simple enough for a login script to write, and any child process can undo it.
"""

from __future__ import annotations

from rocmenv.environments.variables import SEARCH_PATHS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

BEFORE = "_ROCMENV_OLD_"
AFTER = "_ROCMENV_NEW_"
# The user may add to these while an environment is active.
_LISTS = (*SEARCH_PATHS, "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")

# A value of None unsets the variable.
Changes = dict[str, "str | None"]


def applied(environ: Mapping[str, str], changes: Changes) -> dict[str, str]:
    """The variables with `changes` made, and with the notes that `undone` needs."""
    result: Changes = dict(environ)
    for name, value in changes.items():
        result |= {name: value, BEFORE + name: environ.get(name), AFTER + name: value}
    return {name: value for name, value in result.items() if value is not None}


def undone(environ: Mapping[str, str]) -> dict[str, str]:
    """The variables as they would be had no environment been activated, with what the user has changed since."""
    result: Changes = {name: value for name, value in environ.items() if not is_bookkeeping(name)}
    for name in {key.removeprefix(BEFORE).removeprefix(AFTER) for key in environ if is_bookkeeping(key)}:
        before, after, now = environ.get(BEFORE + name), environ.get(AFTER + name), environ.get(name)
        if now == after:
            result[name] = before
        elif name in _LISTS and now is not None:
            result[name] = _merged(_entries(before), _entries(after), _entries(now))
    return {name: value for name, value in result.items() if value is not None}


def is_bookkeeping(name: str) -> bool:
    return name.startswith((BEFORE, AFTER)) and name.isascii() and name.isidentifier()


def _merged(before: list[str], after: list[str], now: list[str]) -> str | None:
    """A search path as it is `now`, less the entries that activation added, plus those that it removed."""
    added = list(after)
    for entry in before:
        if entry in added:
            added.remove(entry)
    for entry in added:
        # A copy that was there before stays, also when ours is gone, as after a login script has reset the list.
        if now.count(entry) > before.count(entry):
            now.remove(entry)
    for position, entry in reversed(list(enumerate(before))):
        if entry not in after and entry not in now:
            follower = next((later for later in before[position + 1 :] if later in now), None)
            now.insert(len(now) if follower is None else now.index(follower), entry)
    return ":".join(now) if now else None


def _entries(value: str | None) -> list[str]:
    return value.split(":") if value else []
