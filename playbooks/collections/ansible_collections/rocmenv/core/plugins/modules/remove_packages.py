"""Removes an owner's packages."""

from __future__ import annotations

from typing import Any

from ..module_utils import apt
from ..module_utils.alternatives import preserved_alternatives
from ..module_utils.config_files import release_files
from ..module_utils.dpkg import DpkgPackage, present_among, read_packages, with_dependencies
from ..module_utils.journal import JournalFile
from ..module_utils.package_removal import (
    describe_spared,
    disown,
    in_use,
    owners_of,
    purge_configuration,
    remove_packages,
    spared,
)
from ..module_utils.step import StepError, StepResult, run_step

DOCUMENTATION = r"""
module: remove_packages
short_description: Remove an owner's apt packages, sources and pins
description:
  - Removes the packages and brings back those that they replaced, in one transaction that is simulated first.
  - A package stays if it is on hold, has been marked as manually installed, or is needed by other software. Edited
    configuration is not purged.
  - In check mode it reports whether any package would go or come back.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    owner, held = step["owner"], journal.data["packages"]
    owners, keep = [owner, *(step["other_owners"] or ())], step["keep"] or []
    packages = apt.wait_for_dpkg(journal, check_mode)
    _require_versions(step["versions"] or {}, packages)
    # An earlier step of this run may have given a package to a second owner since the plan was made.
    listed = [name for name in step["remove"] if set(owners_of(journal, name)) <= set(owners)]
    retained = with_dependencies(step.get("retain") or (), packages)
    listed = [name for name in listed if name not in retained]
    staying = spared(listed, step["restore"], journal, packages)
    going = set(present_among(listed, packages)) - staying.keys()
    if check_mode:
        return {"changed": bool(going or step["restore"])}

    for name in going:
        journal.note_removal(name, packages[name].version, owner)
    if not all(item.endswith(".deb") for item in step["restore"]):
        apt.refresh_lists()
    with preserved_alternatives(journal):
        remove_packages(journal, going, step["restore"])
    notes = describe_spared(staying) + purge_configuration(journal, listed)
    given_up = [name for name in held if name not in retained] if step["release"] or retained else [*listed, *keep]
    disown(journal, owners, given_up, keep=keep)
    if step["release"]:
        for each in owners:
            release_files(journal, each)
    notes += _orphans(going, staying, packages, journal)
    return {"changed": bool(going or step["restore"]), "notes": notes}


def _require_versions(versions: dict[str, str], packages: dict[str, DpkgPackage]) -> None:
    """Refuses if a package has another version than the plan was made for.

    An upgrade may have run since, above all one whose lock we waited for.
    """
    for name in present_among(versions, packages):
        if packages[name].version != versions[name]:
            message = f"{name} was updated to {packages[name].version} after the plan was made"
            raise StepError("plan-outdated", message, "plan it afresh: run the same command again", refused=True)


def _orphans(
    going: set[str], staying: dict[str, str], before: dict[str, DpkgPackage], journal: JournalFile
) -> list[str]:
    """A note on the packages that the removal leaves unused. An update of ours brought them, so they are not ours."""
    wanted = in_use(read_packages(), apt.automatic_packages())
    unused = with_dependencies(going, before) - going - wanted - staying.keys() - journal.data["packages"].keys()
    message = f"kept {', '.join(sorted(unused))}: not installed by rocmenv, and now unused; see: apt-get -s autoremove"
    return [message] if unused else []


if __name__ == "__main__":
    run_step(apply, "remove_packages")
