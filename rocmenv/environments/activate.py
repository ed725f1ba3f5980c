"""What activating an environment does to the variables of one process, on this machine, now."""

from __future__ import annotations

import os

from rocmenv.environments import gpus, toolchain, undo
from rocmenv.environments.gpus import VISIBLE, VisibleCard
from rocmenv.environments.kernel_folder import is_own_folder, kernel_folders, read_entries
from rocmenv.environments.quoting import quote_sh
from rocmenv.environments.select import is_present
from rocmenv.environments.store import Record, tuning_file
from rocmenv.environments.toolchain import BACK_END, COMPILERS, is_in_another_rocm
from rocmenv.environments.undo import Changes
from rocmenv.environments.variables import (
    SEARCH_PATHS,
    SYSTEM_PREFIX,
    TARGET_LIST,
    portable_variables,
    target_list,
    variables_of,
)
from rocmenv.environments.venvs import rebuild_command, venv_fault
from rocmenv.errors import RocmenvError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from rocmenv.environments.tuning import Tuning

OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"
# Slurm sets one of these with its list of cards, which may by chance equal ours from the shell that submitted the job.
ALLOCATIONS = ("SLURM_JOB_GPUS", "SLURM_STEP_GPUS")


class Activation:
    """The changes to variables that activate one environment, with the cards that it sees and any warnings.

    `changes` apply to `base`, which is the caller's variables with any earlier activation taken back.
    """

    def __init__(self, record: Record, environ: Mapping[str, str], cards: Sequence[VisibleCard]) -> None:
        fault = venv_fault(record)
        if not is_present(record):
            message = f"{record['name']} {fault or 'is not on this machine'}: {record['prefix']} is missing"
            raise RocmenvError("missing-environment", message, f"rocmenv install --name {record['name']}")
        self.base = deactivated(environ)
        self.changes: Changes = {}
        self.warnings: list[str] = []
        if fault:
            self.warnings.append(f"{record['name']} {fault}; rebuild it: {rebuild_command(record)}")
        own_choice = self.base.get(VISIBLE)
        self.visible = gpus.made_for(record, cards) if own_choice is None else gpus.listed(own_choice, cards)
        if own_choice is None and len(self.visible) < len(cards):
            self.changes[VISIBLE] = gpus.as_value(self.visible)
            self._check_hip_numbers()
        self._drop_overrides(record, environ)
        if TARGET_LIST not in self.base and (path := target_list(record)):
            self.changes[TARGET_LIST] = path
        # What the user chose on purpose, over the environment's own values.
        self.chosen = toolchain.chosen_inside(environ) if record["prefix"] else {}
        # A modulefile leaves no note to take its folder back by, and that folder is for its own ROCm alone.
        variables = (entry["variable"] for entry in read_entries().values())
        self.changes |= {name: None for name in variables if is_own_folder(self.base.get(name, ""))}
        needed = kernel_folders(record, (card.target for card in self.visible))
        # A folder that the user has named wins. A container makes its own as it starts.
        self.kernel_folders = [each for each in needed if not self._value(each.variable)]
        if record["kind"] == "container":
            self.changes |= portable_variables(record)
        else:
            self._point_at(record)
            self._hide_faulty_kernels()
        if record["prefix"]:
            self._keep_back_end(record, environ)
        # For a container, which tests by itself whether they hold.
        self.tuning: Tuning | None = None
        self._use_tuning(record)

    def narrow(self, record: Record, cards: list[VisibleCard]) -> None:
        """Leaves only these cards, as the user's own choice, which an activation further down must keep."""
        self.visible = cards
        self.base[VISIBLE] = gpus.as_value(cards)
        self.changes.pop(VISIBLE, None)
        self._use_tuning(record)

    def put_first(self, name: str, entries: str) -> None:
        rest = self._value(name)
        if name == "PATH" and rest is None:
            rest = os.defpath
        self.changes[name] = f"{entries}:{rest}" if rest else entries

    def environ(self) -> dict[str, str]:
        return undo.applied(self.base, self.changes)

    def _point_at(self, record: Record) -> None:
        """Points the search paths and the toolchain's variables at an environment that is on the host."""
        prefix = record["prefix"]
        if prefix:
            self.changes |= toolchain.conda_changes(self.base)
            self.changes |= toolchain.shadowing_changes(self.environ(), prefix)
        if prefix == SYSTEM_PREFIX:
            if "ROCM_PATH" in self.base:
                self.changes["ROCM_PATH"] = None
            self._uncover_system_rocm()
        for name, value in variables_of(record).items():
            if name in SEARCH_PATHS:
                self.put_first(name, value)
            else:
                self.changes[name] = value

    def _hide_faulty_kernels(self) -> None:
        for folder in self.kernel_folders:
            if path := folder.make():
                self.changes[folder.variable] = path
            elif path is None:
                self.warnings.append(folder.warning)

    def _use_tuning(self, record: Record) -> None:
        """Gives rocBLAS the kernels that `rocmenv tune` chose for the visible cards."""
        if not os.path.exists(tuning_file(record["name"])):
            return
        from rocmenv.environments.tuning import OVERRIDE_FILE, find_tuning

        self.changes.pop(OVERRIDE_FILE, None)
        try:
            self.tuning = find_tuning(record, self.visible, self.base)
        except RocmenvError as error:
            self.warnings.append(f"tuned kernels are not used: {error.message}; to mend that: {error.hint}")
        if self.tuning and record["kind"] != "container":
            if self.tuning.holds(self.environ()):
                self.changes[OVERRIDE_FILE] = self.tuning.path
            else:
                self.warnings.append(self.tuning.warning)

    def _keep_back_end(self, record: Record, environ: Mapping[str, str]) -> None:
        """Replaces an inherited back end, and warns of each choice of the user's that cannot build for AMD."""
        own = variables_of(record)
        for name, value in BACK_END.items():
            inherited = self.base.get(name)
            if inherited not in (None, value) and name not in self.chosen:
                self.changes[name] = own.get(name)
                if inherited and environ.get(undo.BEFORE + name) != inherited:
                    self.warnings.append(
                        f"ignoring {name}={inherited!r}, since {record['name']} builds for AMD cards; "
                        f"to keep it: rocmenv run -- env {name}={quote_sh(inherited)} COMMAND"
                    )
        for name in self.chosen:
            self.changes.pop(name, None)
        on_host = () if record["kind"] == "container" else (*COMPILERS, "HIPCXX", "HIP_CLANG_PATH")
        active = self.environ()
        for name in (*BACK_END, *on_host):
            reason = None if name in self.changes else toolchain.why_unusable(name, active, own.get("HIPCXX", ""))
            if reason:
                self.warnings.append(f"keeping your {name}={active[name]!r}, but {reason}; to drop it: unset {name}")

    def _value(self, name: str) -> str | None:
        return self.changes.get(name, self.base.get(name))

    def _uncover_system_rocm(self) -> None:
        """Takes other ROCm trees off the search paths, so that the distribution's is found.

        A directory that holds another hipcc among other things stays on PATH, and has /usr/bin put before it.
        """
        for name in SEARCH_PATHS:
            entries = (self._value(name) or "").split(":")
            kept = [entry for entry in entries if not is_in_another_rocm(entry, SYSTEM_PREFIX)]
            if name == "PATH":
                kept = _with_system_compiler_first(kept)
            if kept != entries:
                self.changes[name] = ":".join(kept) or None

    def _drop_overrides(self, record: Record, environ: Mapping[str, str]) -> None:
        """Unsets each inherited HSA_OVERRIDE_GFX_VERSION that is not meant for this environment, with a warning."""
        foreign = {
            name: value
            for name, value in self.base.items()
            if name.startswith(OVERRIDE) and name.isidentifier() and not self._belongs(record, name, value)
        }
        self.changes |= dict.fromkeys(foreign)
        # An activation that this one replaces has said so already.
        news = [f"{name}={value!r}" for name, value in foreign.items() if environ.get(undo.BEFORE + name) != value]
        if news:
            self.warnings.append(f"ignoring {', '.join(news)}, which does not belong to {record['name']}")

    def _belongs(self, record: Record, name: str, value: str) -> bool:
        """Whether an inherited override is right for this environment."""
        if not record["external"]:
            return bool(value) and record["variables"].get(name) == value
        # Only its owner knows what a ROCm from elsewhere needs. Another family's number is wrong for certain.
        numbers = value.split(".")
        if len(numbers) != 3 or not all(number.isdecimal() for number in numbers):
            return False
        return all(card.target is None or card.target[3:-2] == numbers[0] for card in self.visible)

    def _check_hip_numbers(self) -> None:
        """Warns if HIP_VISIBLE_DEVICES has a number that no card has once the others are hidden."""
        value = self.base.get("HIP_VISIBLE_DEVICES", "")
        numbers = [int(entry) for entry in value.split(",") if entry.isdecimal() and len(entry) < 9]
        if self.visible and numbers and max(numbers) >= len(self.visible):
            self.warnings.append(f"HIP_VISIBLE_DEVICES={value!r} counts only the cards that are not hidden; unset it")


def deactivated(environ: Mapping[str, str]) -> dict[str, str]:
    """The variables with any activation taken back. A list of cards that Slurm set is kept."""
    base = toolchain.without_stale_conda(undo.undone(environ), environ)
    if VISIBLE in environ and any(name in environ for name in ALLOCATIONS):
        base[VISIBLE] = environ[VISIBLE]
    return base


def _with_system_compiler_first(entries: list[str]) -> list[str]:
    directory = f"{SYSTEM_PREFIX}/bin"
    for position, entry in enumerate(entries):
        if os.path.isabs(entry) and os.path.isfile(f"{entry}/hipcc"):
            if os.path.realpath(f"{entry}/hipcc") == os.path.realpath(f"{directory}/hipcc"):
                break
            return [*entries[:position], directory, *entries[position:]]
    return entries
