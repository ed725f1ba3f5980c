"""Finishes an installation that somebody else's apt or dpkg left unfinished."""

from __future__ import annotations

from typing import Any

from ..module_utils import apt
from ..module_utils.apt_lock import wait_for_locks
from ..module_utils.dpkg import present_among, read_packages, was_interrupted
from ..module_utils.journal import JournalFile
from ..module_utils.step import StepResult, run, run_step

DOCUMENTATION = r"""
module: finish_dpkg
short_description: Finish a package installation that somebody else left unfinished
description:
  - Configures, reinstalls or removes the packages that an interrupted apt or dpkg left. It simulates first, and removes
    only those that the step lists or whose removal had begun.
  - In check mode it reports whether dpkg was interrupted.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    wait_for_locks()
    packages = read_packages()
    if check_mode or not was_interrupted(packages):
        return {"changed": was_interrupted(packages)}

    going = present_among(step["remove"], packages)
    for name, package in packages.items():
        if name in going:
            journal.note_removal(name, package.version, step["owner"])
        elif package.unfinished:
            journal.run["finished"][name] = package.version
    journal.save()
    # Any writing command replays dpkg's own journal, which apt insists on. This one starts no failed build again.
    run(["dpkg", "--set-selections"])
    apt.finish_removals()
    damaged = apt.damaged_packages(read_packages())
    if cut_off := [name for name in damaged if name in going]:
        names = (packages[name].dpkg_name for name in cut_off)
        run(["dpkg", "--remove", "--force-remove-reinstreq", "--force-depends", *names])
    # apt removes before it configures, so a kernel that the driver held up is finished in the same go.
    arguments = ["--fix-broken", "--reinstall", *(name for name in damaged if name not in going)]
    arguments += [f"{name}-" for name in going if name not in cut_off]
    journal.run["finished"].update(apt.simulate(arguments, may_remove=going).install)
    apt.commit(journal, arguments, may_remove=going)
    return {"changed": True}


if __name__ == "__main__":
    run_step(apply, "finish_dpkg")
