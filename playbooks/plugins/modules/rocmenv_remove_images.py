"""Removes images that rocmenv made and their trees, bases that nothing is built on, and what builds left.

An image that a program still runs in stays with its tree, for `rocmenv prune` to take later.
"""

from __future__ import annotations

import contextlib
import glob
import os
import re
from typing import Any

from ansible.module_utils.rocmenv_directories import delete_tree, directory_in
from ansible.module_utils.rocmenv_engine import Engine, reason_in
from ansible.module_utils.rocmenv_journal import Journal
from ansible.module_utils.rocmenv_podman import keep_remedies
from ansible.module_utils.rocmenv_podman_storage import withdraw_setting
from ansible.module_utils.rocmenv_step import StepError, attempt, run_step


def apply(step: dict[str, Any], journal: Journal, check_mode: bool) -> dict[str, Any]:
    engine = Engine(step, journal.store)
    if check_mode:
        return {"changed": True}
    trees = [tree for name in step["trees"] if os.path.isdir(tree := directory_in(journal, "trees", name))]
    entered = _entered(trees)
    _remove_trees([tree for tree in trees if tree not in entered], journal.store)
    changed, notes = trees != entered, []
    if engine.installed:
        removed, notes = _remove_images(engine, step, entered)
        changed |= removed
    if engine.name == "podman" and not (engine.installed and engine.own_images()):
        keep_remedies(journal.store, [])
        withdrawn, setting_notes = withdraw_setting(journal)
        changed |= withdrawn
        notes += setting_notes
    return {"changed": changed, "notes": notes}


def _entered(trees: list[str]) -> list[str]:
    """The trees of which some process has a part mounted."""
    found: set[str] = set()
    for path in glob.glob("/proc/[0-9]*/mountinfo") if trees else ():
        with contextlib.suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            mounts = file.read()
            found.update(tree for tree in trees if f"/{os.path.basename(tree)}/" in mounts)
    return [tree for tree in trees if tree in found]


def _remove_trees(trees: list[str], store: str) -> None:
    aside = os.path.join(store, "trees", ".going")
    for tree in trees:
        # Moved aside first, so that half a tree never passes for a whole one.
        delete_tree(aside)
        os.rename(tree, aside)
    delete_tree(aside)


def _remove_images(engine: Engine, step: dict[str, Any], entered: list[str]) -> tuple[bool, list[str]]:
    """Returns whether any went, and a note for each that stays."""
    engine.describe()
    engine.clear_build(step["repository"])
    own = [name for name in engine.own_images() if name.startswith(f"{step['repository']}/")]
    going = [name for name in own if name in step["images"] and "/base:" not in name]
    # Pruning finds a tree by its image.
    tree_of = dict(zip(step["images"], step["trees"], strict=False))
    shared = {image for image, name in tree_of.items() if name in map(os.path.basename, entered)}
    staying = [image for image in going if image in shared or not _remove_unless_in_use(engine, image)]
    bases = [name for name in own if "/base:" in name and engine.drop_base(name)]
    notes = [f"{image} is still in use, so it stays; when its programs have ended: rocmenv prune" for image in staying]
    return going != staying or bool(bases), notes


def _remove_unless_in_use(engine: Engine, image: str) -> bool:
    done = attempt([*engine.command, "rmi", image])
    if done.returncode and not re.search("in use by a container|is using its|being used by", done.stdout):
        raise StepError("remove-failed", f"{image} cannot be removed: {reason_in(done.stdout)}", "rocmenv prune")
    return not done.returncode


if __name__ == "__main__":
    run_step(apply)
