"""Removes images that rocmenv made."""

from __future__ import annotations

import contextlib
import glob
import os
import re
from typing import Any

from ..module_utils.compiler_caches import remove_caches
from ..module_utils.engine import Engine, error_line
from ..module_utils.filesystem import delete_tree
from ..module_utils.journal import JournalFile
from ..module_utils.podman import save_workarounds
from ..module_utils.podman_storage import remove_setting
from ..module_utils.step import StepError, StepResult, attempt, run_step, store_subdirectory

DOCUMENTATION = r"""
module: remove_images
short_description: Remove container images that rocmenv made
description:
  - Removes the images and their unpacked trees, the base images that nothing is built on, and what an interrupted build
    left. What such a build has compiled goes only if C(volumes) names it.
  - An image that a program still runs in stays with its tree, for C(rocmenv prune) to take later.
  - In check mode it reports a change, and does not start the engine.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    engine = Engine(step, journal.store)
    if check_mode:
        return {"changed": True}
    own = _own_images(engine, step["repository"])
    going = [name for name in own if name in step["images"] and "/base:" not in name]
    # Pruning finds a tree by its image, so the two stay together, and the tree goes first.
    tree_of = dict(zip(step["images"], step["trees"], strict=False))
    mounted = {tree for image, tree in tree_of.items() if image in going and _is_mounted(tree, journal)}
    changed = _remove_trees([name for name in step["trees"] if name not in mounted], journal)
    staying = [image for image in going if tree_of.get(image) in mounted or not _remove_unless_in_use(engine, image)]
    bases = [name for name in own if "/base:" in name and engine.drop_base(name)]
    changed |= going != staying or bool(bases)
    notes = [f"{image} is still in use, so it stays; when its programs have ended: rocmenv prune" for image in staying]
    if volumes := step.get("volumes"):
        notes += remove_caches(engine, volumes, journal)
        changed = True
    if engine.name == "podman" and not (engine.installed and engine.own_images()):
        save_workarounds(journal.store, [])
        withdrawn, setting_notes = remove_setting(journal)
        changed |= withdrawn
        notes += setting_notes
    return {"changed": changed, "notes": notes}


def _own_images(engine: Engine, repository: str) -> list[str]:
    """Clears away an unfinished build, whose container would hold an image, and returns the repository's images."""
    if not engine.installed:
        return []
    engine.describe()
    engine.clear_build(repository)
    return engine.own_images(repository=repository)


def _is_mounted(tree: str, journal: JournalFile) -> bool:
    """Whether the store has a tree of this name, and some process has a part of it mounted."""
    if not os.path.isdir(store_subdirectory(journal, "trees", tree)):
        return False
    for path in glob.glob("/proc/[0-9]*/mountinfo"):
        with contextlib.suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            if f"/{tree}/" in file.read():
                return True
    return False


def _remove_trees(names: list[str], journal: JournalFile) -> bool:
    trees = [tree for name in names if os.path.isdir(tree := store_subdirectory(journal, "trees", name))]
    aside = os.path.join(journal.store, "trees", ".going")
    for tree in trees:
        # Moved aside first, so that half a tree never passes for a whole one.
        delete_tree(aside)
        os.rename(tree, aside)
    delete_tree(aside)
    return bool(trees)


def _is_idle_parent(engine: Engine, image: str) -> bool:
    identity, _, recipe = engine.inspect(image, '{{.Id}} {{index .Config.Labels "rocmenv.recipe"}}').partition(" ")
    is_parent = identity in engine.images_beneath(recipe)
    return is_parent and identity not in engine.call("ps", "--all", "--no-trunc", "--format={{.ImageID}}")


def _remove_unless_in_use(engine: Engine, image: str) -> bool:
    # Docker only takes the name from an image that another is built on. Podman would forget the image too.
    if engine.name == "podman" and _is_idle_parent(engine, image):
        engine.call("untag", image, image)
        return True
    done = attempt([*engine.command, "rmi", image])
    if done.returncode and not re.search("in use by a container|is using its|being used by", done.stdout):
        raise StepError("remove-failed", f"{image} cannot be removed: {error_line(done.stdout)}", "rocmenv prune")
    return not done.returncode


if __name__ == "__main__":
    run_step(apply, "remove_images")
