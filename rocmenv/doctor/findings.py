"""What the checks are given, what they observe, and the findings that are made of it."""

import functools
import shlex
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

import msgspec

from rocmenv.catalog.diagnosis import Knowledge, Need
from rocmenv.catalog.model import Catalog
from rocmenv.doctor.log import LogMatch
from rocmenv.formats.record import Environment
from rocmenv.machine.inspection.model import InspectedMachine, Setting, Torch
from rocmenv.planning.plan import Severity
from rocmenv.planning.request import Context, Request
from rocmenv.planning.rules.cards import Card, working_cards
from rocmenv.textfile import printable

FIX = "rocmenv doctor --fix"
DPKG_STATUS = "/var/lib/dpkg/status"
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


class Evidence(msgspec.Struct, frozen=True):
    text: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        """The evidence as one line, without the control codes that a file or a log may hold."""
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        line = f"{place}: {self.text}" if place else self.text
        return printable(line)


class Observation(msgspec.Struct, frozen=True):
    """One sign of a cause. `remedy` and `needs` are set where they are more exact than the cause's own."""

    id: str
    severity: Severity
    evidence: Evidence
    remedy: str | None = None
    needs: tuple[Need, ...] | None = None
    # Whether `doctor --fix` mends it.
    fixable: bool = False
    # A log suggests it, and the machine does not show it.
    is_guess: bool = False


class NextRemedy(msgspec.Struct, frozen=True):
    text: str
    command: str | None


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    severity: Severity
    title: str
    evidence: tuple[Evidence, ...]
    advice: str
    # Commands to paste, one on each line.
    remedy: str
    needs: tuple[Need, ...]
    fixable: bool
    # False for a cause that a message can have, and that this machine neither shows nor rules out.
    confirmed: bool = True
    # What to try if the remedy does not help, the likelier first.
    alternatives: tuple[NextRemedy, ...] = ()


class Diagnosis:
    """The machine under examination, and what several checks derive from it."""

    def __init__(
        self,
        machine: InspectedMachine,
        catalog: Catalog,
        knowledge: Knowledge,
        request: Request | None = None,
        log: Sequence[LogMatch] = (),
        suspected: Collection[str] = (),
    ) -> None:
        """`log` holds the messages that count, and `suspected` the causes that they can have."""
        self.log = log
        self.suspected = suspected
        self.machine = machine
        self.catalog = catalog
        self.landmarks = knowledge.landmarks
        self.programs = knowledge.programs
        self.program_faults = knowledge.program_faults
        self.inspection = machine.inspection
        self.context = Context(machine, catalog, request or Request())
        self.has_profile = machine.system.base in catalog.systems
        self.is_host = not machine.system.is_guest

    @functools.cached_property
    def cards(self) -> tuple[Card, ...]:
        return working_cards(self.context)

    @property
    def is_for_amd(self) -> bool:
        """Whether programs here are meant to use an AMD card. WSL shows none in its files."""
        return bool(self.cards) or self.machine.system.wsl

    def logged(self, messages: Collection[str]) -> LogMatch | None:
        """The first of the log's messages that is one of these."""
        return next((each for each in self.log if each.message in messages), None)

    def log_names(self, directory: str) -> bool:
        """Whether a message names a file in this directory."""
        return any(f"{directory}/" in each.text for each in self.log)

    def settings(self, *names: str) -> list[Setting]:
        return [setting for setting in self.inspection.settings if setting.name in names]

    def installed(self, patterns: Collection[str]) -> list[str]:
        """The packages that match any of `patterns`, whatever their architecture."""
        names = self.machine.apt.packages
        return sorted(name for name in names if any(fnmatchcase(name.partition(":")[0], each) for each in patterns))

    def package(self, name: str, remark: str = "") -> Evidence:
        package = self.machine.apt.packages[name]
        return Evidence(f"{name} {package.version} is {package.status}{remark}", DPKG_STATUS)


def reinstall_command(environment: Environment) -> str:
    options = "".join(f" --gpu {shlex.quote(target)}" for target in environment.targets)
    return f"rocmenv install{options} --name {shlex.quote(environment.name)}"


def log_evidence(log_match: LogMatch) -> Evidence:
    return Evidence(log_match.text, log_match.origin, log_match.line)


def torch_evidence(torch: Torch, text: str) -> Evidence:
    return Evidence(text, f"{torch.tree.prefix}/version.py", torch.line)


def drop_in_command(unit: str, variables: dict[str, str], name: str) -> str:
    """The command that gives a service these variables, in a file called `name`, and restarts it."""
    folder = f"/etc/systemd/system/{unit}.d"
    text = "[Service]\\n" + "".join(f"Environment={variable}={value}\\n" for variable, value in variables.items())
    return (
        f"sudo mkdir -p {shlex.quote(folder)} && printf {shlex.quote(text)}"
        f" | sudo tee {shlex.quote(f'{folder}/{name}.conf')}"
        f" && sudo systemctl daemon-reload && sudo systemctl restart {shlex.quote(unit)}"
    )


def setting_evidence(setting: Setting, remark: str) -> Evidence:
    shown = f"{setting.name}={shlex.quote(setting.value)}"
    if setting.scope == "process":
        return Evidence(f"this shell has {shown}, {remark}")
    return Evidence(f"{shown}, {remark}", setting.path, setting.line)


def setting_observation(observation_id: str, severity: Severity, setting: Setting, remark: str) -> Observation:
    """An observation of a bad variable, with a remedy that unsets it or opens its file in an editor.

    Start-up files are their owner's to edit, so rocmenv does not change them.
    """
    needs: tuple[Need, ...] = ("root",) if setting.path.startswith(("/etc/", "/usr/", "/lib/")) else ()
    edit = f"{'sudo ' if needs else ''}editor +{setting.line} {shlex.quote(setting.path)}"
    if setting.scope == "process":
        edit = f"unset {setting.name}"
    elif setting.unit:
        edit += f" && sudo systemctl daemon-reload && sudo systemctl restart {shlex.quote(setting.unit)}"
    else:
        needs = (*needs, "login")
    return Observation(observation_id, severity, setting_evidence(setting, remark), edit, needs)
