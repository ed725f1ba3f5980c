"""What every rocmenv module shares: its arguments, its way of failing, and running programs.

Modules run under the target's Python, so they use the standard library alone.
"""

from __future__ import annotations

import contextlib
import os
import subprocess
from collections.abc import Callable, Sequence
from typing import Any, TypedDict

from .activity import Activity
from .defaults import DEFAULTS
from .edited_files import add_missing_digests
from .journal import JournalError, JournalFile
from .journal_types import RunArgument
from .locks import StoreLock
from .secrets import without_secrets
from .syslog import RedactingModule

# Output is parsed, and nobody is there to answer a question.
NONINTERACTIVE = {
    "LC_ALL": "C",
    "LANGUAGE": "C",
    "DEBIAN_FRONTEND": "noninteractive",
    "APT_LISTCHANGES_FRONTEND": "none",
    # needrestart would otherwise restart other people's services.
    "NEEDRESTART_SUSPEND": "1",
}

_transcript: list[str] = []


class _StepResultOptional(TypedDict, total=False):
    # What the user should be told.
    notes: list[str]


class StepResult(_StepResultOptional):
    changed: bool


class StepError(Exception):
    """A step's failure, with a stable code.

    `refused` says that the step changed nothing. `unavailable` names a source that planning should avoid.
    """

    def __init__(self, code: str, message: str, hint: str = "", *, refused: bool = False, unavailable: str = ""):
        message, hint, unavailable = map(without_secrets, (message, hint, unavailable))
        super().__init__(message)
        self.fields: dict[str, Any] = {
            "code": code,
            "msg": message,
            "hint": hint,
            "refused": refused,
            "unavailable": unavailable,
        }


def run_step(
    apply: Callable[[dict[str, Any], JournalFile, bool], StepResult], role: str = "", *, reads_journal: bool = True
) -> None:
    """Calls `apply(step, journal, check_mode)` under the store's lock. It returns `changed`, and perhaps `notes`.

    The keys that the step leaves out get the defaults of `role`.
    """
    module = RedactingModule(
        argument_spec={"step": {"type": "dict", "required": True}, "run": {"type": "dict", "required": True}},
        supports_check_mode=True,
    )
    run: RunArgument = module.params["run"]
    uses_engine = "engine" in module.params["step"] and not module.check_mode
    try:
        with (
            # A build gives up the journal's lock, and keeps this one.
            StoreLock(run, "engine.lock").held() if uses_engine else contextlib.nullcontext(),
            JournalFile(run, read_only=module.check_mode, reads=reads_journal) as journal,
        ):
            add_missing_digests(journal)
            result = apply(DEFAULTS.get(role, {}) | module.params["step"], journal, module.check_mode)
            result["notes"] = [*result.get("notes", ()), *journal.notes]
    except StepError as error:
        module.fail_json(transcript=_transcript, **error.fields)
    except JournalError as error:
        module.fail_json(code="damaged-store", msg=str(error), hint="rocmenv doctor", refused=True)
    except OSError as error:
        module.fail_json(transcript=_transcript, code="step-failed", msg=str(error))
    module.exit_json(transcript=_transcript, **result)


def attempt(command: Sequence[str], *, cwd: str | None = None, log: bool = True) -> subprocess.CompletedProcess[str]:
    """Runs a program and returns its result, also if it fails. Its stderr is in its stdout.

    Without `log`, the transcript gets its output only if it fails.
    """
    activity, lines = Activity(), []
    with subprocess.Popen(
        command,
        cwd=cwd,
        env={**os.environ, **NONINTERACTIVE},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as program:
        for line in program.stdout or ():
            lines.append(line)
            activity.show(line)
    done = subprocess.CompletedProcess(command, program.returncode, "".join(lines))
    _transcript.append(without_secrets(f"$ {' '.join(command)}\n{done.stdout if log or done.returncode else ''}"))
    return done


def run(command: Sequence[str], *, log: bool = True) -> str:
    """Runs a program and returns its output. Raises StepError if it fails."""
    done = attempt(command, log=log)
    if done.returncode:
        last_line = done.stdout.strip().rpartition("\n")[2]
        raise StepError("command-failed", f"{command[0]} failed with status {done.returncode}: {last_line}")
    return done.stdout


def store_subdirectory(journal: JournalFile, folder: str, directory: str) -> str:
    """The path of a directory in one of the store's folders.

    The name comes from a record, which must not be able to point a deletion anywhere else.
    """
    if "/" in directory or directory.startswith(".") or not directory:
        raise StepError("foreign-file", f"{directory!r} is no name for a directory in {folder}", refused=True)
    return os.path.join(journal.store, folder, directory)


def require_in_store(path: str, journal: JournalFile) -> None:
    """Refuses a path outside the store's workloads/ and venvs/.

    The path comes from a record, which must not be able to point a deletion anywhere else.
    """
    folder, _, rest = os.path.relpath(path, journal.store).partition("/")
    if folder not in ("workloads", "venvs") or not rest:
        raise StepError("foreign-file", f"refusing to change {path}, which is not rocmenv's", refused=True)
