"""Tries a remedy on the planner before it is given, so that none ends in "Nothing to do"."""

import contextlib
import re
import shlex
from typing import Any

from rocmenv.doctor.checks.packages import foreign_rocm, vendor_graphics
from rocmenv.doctor.checks.variables import OVERRIDE, overridden_as
from rocmenv.doctor.findings import FIX, Diagnosis
from rocmenv.errors import RocmenvError
from rocmenv.planning.commands.install import plan_install
from rocmenv.planning.plan import Plan

INSTALL = "rocmenv install"
# The options that remedies use, as fields of a request.
_SWITCHES: dict[str, dict[str, object]] = {
    "--host-only": {"environments": False},
    "--workarounds": {"workarounds": True},
    "--container": {"kind": "container"},
}
_VALUES = {"--name": "name", "--rocm": "release", "--driver": "driver", "--usecase": "usecase"}
_LISTS = {"--gpu": "targets", "--with": "workloads"}


def trial_install(diagnosis: Diagnosis, **request: object) -> Plan | None:
    """The plan of an install on this machine, or None if it would be refused."""
    with contextlib.suppress(RocmenvError):
        return plan_install(diagnosis.context.with_request(**request))
    return None


def for_cards(command: str, diagnosis: Diagnosis) -> str:
    """A remedy with this machine's targets for TARGET, their override for OVERRIDE, and its ROCm for RELEASE."""
    if borrowing := next((card.target.borrows for card in diagnosis.cards if card.target.borrows), None):
        command = command.replace("=OVERRIDE", f"={borrowing.override}")
    versions = [tree.version for tree in diagnosis.inspection.trees if tree.version and tree.prefix.startswith("/opt/")]
    if len(versions) == 1:
        # AMD's directories leave out a final .0.
        command = command.replace("-RELEASE/", "-" + shlex.quote(re.sub(r"^(\d+\.\d+)\.0$", r"\1", versions[0])) + "/")
    # Under an override the runtime asks for the other target's code.
    values = [each.value for each in diagnosis.settings(OVERRIDE) if each.scope != "service"]
    names = (
        next(filter(None, (overridden_as(each, card.target) for each in values)), card.target.name)
        for card in diagnosis.cards
    )
    targets = ";".join(dict.fromkeys(names))
    return command.replace("=TARGET", f"={shlex.quote(targets)}") if targets else command


def is_futile(command: str, diagnosis: Diagnosis, *, fixable: bool) -> bool:
    """Whether a command would change nothing on this machine and tell nothing new.

    A refusal tells something. So does any command on a machine without a card, which the log did not come from.
    """
    if command == f"{FIX} --remove graphics":
        return not vendor_graphics(diagnosis)
    if command == f"{FIX} --remove rocm":
        return not foreign_rocm(diagnosis)
    if command.startswith(FIX) and "--remove" not in command:
        return not fixable
    if "dmesg | rocmenv doctor" in command:
        return bool(diagnosis.logged(diagnosis.landmarks.kernel_messages))
    request = _request(command) if diagnosis.machine.gpus else None
    # The first environment is always something to do.
    if request is None or (request.get("environments", True) and not diagnosis.machine.own_environments):
        return False
    plan = trial_install(diagnosis, **request)
    return plan is not None and not plan.steps


def _request(command: str) -> dict[str, Any] | None:
    """The request that a command makes, if it is an install and no more."""
    if not f"{command} ".startswith(f"{INSTALL} "):
        return None
    request: dict[str, Any] = {}
    words = iter(shlex.split(command.removeprefix(INSTALL)))
    for word in words:
        if word in _SWITCHES:
            request |= _SWITCHES[word]
        elif word in _VALUES:
            request[_VALUES[word]] = next(words, "")
        elif word in _LISTS:
            request[_LISTS[word]] = (*request.get(_LISTS[word], ()), next(words, ""))
        else:
            return None
    return request
