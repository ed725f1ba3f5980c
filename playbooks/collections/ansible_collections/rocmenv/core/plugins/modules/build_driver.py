"""Builds a DKMS module for each kernel that lacks it."""

from __future__ import annotations

import os
import re
from typing import Any

from ..module_utils import apt
from ..module_utils.config_files import release_files
from ..module_utils.dpkg import read_packages
from ..module_utils.journal import JournalFile
from ..module_utils.package_removal import disown, purge_configuration, removable, remove_packages
from ..module_utils.step import StepError, StepResult, attempt, run_step

DOCUMENTATION = r"""
module: build_driver
short_description: Build a DKMS module for every kernel that lacks it
description:
  - Runs C(dkms install) for each of the step's kernels that does not have the module yet.
  - If a build fails and the step has C(take_back), the owner's packages and sources are removed, so that dpkg is left
    clean.
  - In check mode it reports a change without looking, since a plan has this step only where it is needed.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    if check_mode:
        return {"changed": True}
    apt.wait_for_dpkg(journal, check_mode)
    module = step["module"]
    lacking = [kernel for kernel in step["kernels"] if ": installed" not in _status(module, "-k", kernel)]
    for kernel in lacking:
        if reason := _build(module, kernel):
            if step["take_back"]:
                _roll_back(journal, step["owner"])
            outcome = ", so the driver was taken back" if step["take_back"] else ""
            message = f"{module} does not build for kernel {kernel}{outcome}: {reason}"
            raise StepError("dkms-build-failed", message, "use the kernel's own driver: --driver in-tree")
    return {"changed": bool(lacking)}


def _status(module: str, *arguments: str) -> str:
    return attempt(["dkms", "status", "-m", module, *arguments]).stdout


def _build(module: str, kernel: str) -> str | None:
    """Builds and installs the module for one kernel. Returns why that failed, or None."""
    # dkms 2 separates name and version with a comma, and dkms 3 with a slash. Old drivers leave entries without source.
    versions = re.findall(rf"^{re.escape(module)}(?:/|, )([^,:\s]+)", _status(module), re.MULTILINE)
    version = next((each for each in reversed(versions) if os.path.isdir(f"/usr/src/{module}-{each}")), None)
    if version is None:
        return "dkms does not know the module"
    done = attempt(["dkms", "install", "-m", module, "-v", version, "-k", kernel])
    if not done.returncode:
        return None
    # The build log is removed with the package, so its end is copied into rocmenv's log.
    attempt(["tail", "-n", "60", f"/var/lib/dkms/{module}/{version}/build/make.log"])
    return apt.error_summary(done.stdout)


def _roll_back(journal: JournalFile, owner: str) -> None:
    """Removes the packages and files that only this owner holds."""
    held = journal.data["packages"]
    ours = [name for name, package in held.items() if package["added"] and package["owners"] == [owner]]
    remove_packages(journal, removable(ours, (), journal, read_packages()), ())
    purge_configuration(journal, ours)
    disown(journal, [owner], list(held))
    release_files(journal, owner)
    # Nothing of the driver is left for a rollback to undo.
    run = journal.run
    run["packages"] = {name: change for name, change in run["packages"].items() if change["owner"] != owner}
    run["files"] = {path: change for path, change in run["files"].items() if change["owner"] != owner}
    journal.save()


if __name__ == "__main__":
    run_step(apply, "build_driver")
