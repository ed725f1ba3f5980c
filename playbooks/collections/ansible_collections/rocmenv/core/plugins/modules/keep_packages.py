"""Copies installed packages into the store."""

from __future__ import annotations

import os
from typing import Any

from ..module_utils.dpkg import present_among, read_packages
from ..module_utils.journal import JournalFile
from ..module_utils.package_backup import keep_package
from ..module_utils.step import StepError, StepResult, run_step

DOCUMENTATION = r"""
module: keep_packages
short_description: Copy installed packages into the store
description:
  - Keeps a .deb file of each package, so that its removal can be undone without a network. The file comes from apt's
    cache or the archive, or is repacked from the installed files.
  - In check mode it reports a change if any of the packages is installed.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    packages = read_packages()
    present = present_among(step["names"], packages)
    if check_mode:
        return {"changed": bool(present)}
    for name in present:
        version = packages[name].version
        kept = keep_package(name, packages[name], os.path.join(journal.store, "kept"))
        if kept is None:
            message = f"no copy of {name} could be made, so it was not removed"
            raise StepError("no-backup", message, f"to remove it for good: sudo apt-get remove {name}")
        journal.run["packages"].setdefault(
            name, {"before": version, "after": None, "owner": step["owner"], "kept": kept}
        )
        journal.save()
    return {"changed": bool(present)}


if __name__ == "__main__":
    run_step(apply, "keep_packages")
