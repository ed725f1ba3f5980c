"""Removes AMD's kernel driver and firmware."""

from __future__ import annotations

from typing import Any

from ..module_utils import apt
from ..module_utils.apt_lock import wait_for_locks
from ..module_utils.config_files import release_files
from ..module_utils.dpkg import present_among, read_packages
from ..module_utils.journal import JournalFile
from ..module_utils.package_removal import disown, purge_configuration, remove_packages, spared
from ..module_utils.step import StepError, StepResult, run_step

DOCUMENTATION = r"""
module: remove_driver
short_description: Remove AMD's kernel driver and firmware
description:
  - Removes and purges the packages, and the owner's sources and pins. It also works where the driver's failed build has
    left dpkg unfinished.
  - An edited configuration file of the driver is kept with the ending C(.rocmenv-saved). It refuses if the driver is on
    hold or other software needs it.
  - In check mode it reports whether any package would go.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    wait_for_locks()
    packages = read_packages()
    if not any(packages[name].unfinished for name in step["driver"] if name in packages):
        packages = apt.wait_for_dpkg(journal, check_mode)
    staying = spared(step["remove"], (), journal, packages)
    going = set(present_among(step["remove"], packages)) - staying.keys()
    for name in step["driver"]:
        if name in staying:
            message = f"{name} cannot go, because it is {staying[name]}"
            way = "sudo apt-mark unhold" if packages[name].on_hold else "apt-get --simulate remove"
            raise StepError("dkms-kept", message, f"{way} {name}", refused=True)
    if check_mode:
        return {"changed": bool(going)}

    owner = step["owner"]
    for name in going:
        journal.note_removal(name, packages[name].version, owner)
    # apt removes before it configures, so kernels that the driver's failure held up are finished in the same go.
    remove_packages(journal, going, ())
    # Its configuration would go on steering the kernel's own driver.
    notes = purge_configuration(journal, step["driver"], disable_edits=True)
    notes += purge_configuration(journal, step["remove"])
    disown(journal, [owner], list(journal.data["packages"]))
    release_files(journal, owner)
    return {"changed": bool(going), "notes": notes}


if __name__ == "__main__":
    run_step(apply, "remove_driver")
