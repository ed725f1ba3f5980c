"""What the playbooks' action plugins do on the controller. Each function returns a task's result."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import msgspec

from rocmenv.catalog.load import load_catalog
from rocmenv.errors import RocmenvError
from rocmenv.fleet.command import program_digest
from rocmenv.fleet.remote import Visit, collector_archive
from rocmenv.fleet.rollout import hand_over, keep_plan, require_turn
from rocmenv.fleet.state import require_sound_boot
from rocmenv.fleet.survey import outline, plan_as_diff, survey_host
from rocmenv.fleet.wishes import Wishes, read_wishes
from rocmenv.passwords import without_passwords

Result = dict[str, Any]

_catalog = cache(load_catalog)


def warm_up() -> None:
    """Does once what each host's process would otherwise do again."""
    collector_archive()
    program_digest()
    _catalog()


def wishes_of(variables: Mapping[str, Any], value_of: Callable[[str], object]) -> Wishes:
    return read_wishes(variables, value_of, str(variables.get("inventory_dir") or os.getcwd()))


def survey(visit: Visit, wishes: Wishes, directory: str, *, inspect: bool) -> Result:
    found = survey_host(visit, wishes, _catalog(), inspect=inspect)
    plan, machine, state = found.plan, found.host.machine, _plain(found.state)
    if plan is None:
        assert found.refusal
        return {**failure(found.refusal), "state": state}
    reboot = wishes.reboot and plan.host.reboot
    verifiable = wishes.verify and wishes.command is not False
    return {
        "changed": bool(plan.steps),
        "msg": plan.title if plan.steps else "nothing to do",
        "diff": {"prepared": plan_as_diff(plan, machine.own_files)},
        "outline": _plain(outline(plan)),
        "state": state,
        "kept": keep_plan(plan, machine, wishes.mirror, directory) if plan.steps or reboot else "",
        "reboot": reboot,
        "verify": [each.name for each in plan.environments if verifiable],
        **{name: getattr(wishes, name) for name in ("before_reboot", "after_reboot", "batch", "max_failures")},
    }


def take_turn(variables: Mapping[str, Any], *, rehearsal: bool) -> Result:
    order, surveyed = list(variables["ansible_play_hosts_all"]), variables["rocmenv_surveyed"]
    # One size of batch holds for the whole play, as in site.yml.
    first = variables["hostvars"][order[0]]["rocmenv_surveyed"]
    limits = {"batch": first["batch"], "max_failures": surveyed["max_failures"]}
    try:
        require_turn(variables["inventory_hostname"], order, variables["ansible_play_hosts"], **limits)
        return {"changed": False, "path": hand_over(str(surveyed["kept"]), rehearsal=rehearsal)}
    except RocmenvError as error:
        return failure(error)


def check_reboot(visit: Visit, wishes: Wishes) -> Result:
    found = survey_host(visit, wishes, _catalog(), inspect=False)
    if found.refusal:
        raise found.refusal
    assert found.plan
    require_sound_boot(found.host.machine, found.plan, _catalog())
    return {"changed": False}


def failure(error: RocmenvError) -> Result:
    texts = {"msg": without_passwords(error.message), "hint": without_passwords(error.hint)}
    return {"failed": True, "code": error.code, "exit_status": error.exit_status, **texts}


def _plain(value: object) -> Any:
    """Lists in place of tuples, as Ansible wants them."""
    return msgspec.json.decode(msgspec.json.encode(value))
