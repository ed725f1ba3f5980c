"""Builds an environment's image.

It does what the recipe's Containerfile says, as one run and a commit. `build` cannot hand a machine's passwords to
every version of both engines without keeping them, and what an interrupted one leaves is not known to be ours.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from typing import Any

from ..module_utils.apt_settings import MOUNT, archive_address, machine_files
from ..module_utils.base_image import provide_base, unreachable
from ..module_utils.compiler_caches import open_caches, remove_caches
from ..module_utils.engine import BUILT_ON, CANNOT_MOUNT, Engine, error_line
from ..module_utils.filesystem import write_tree
from ..module_utils.image_tree import unpack_if_vfs
from ..module_utils.journal import JournalFile
from ..module_utils.step import StepError, StepResult, attempt, run_step

DOCUMENTATION = r"""
module: build_image
short_description: Build an environment's container image
description:
  - Pulls the base image, or bootstraps one from the archive, and runs build.sh in it with Podman or Docker. The step
    has that script's text as C(script).
  - An image of that name is left as it is, and one with the same contents only gets the name. A user whose Podman would
    copy the image for each run also gets it unpacked in the store.
  - With a C(parent), it adds one layer to that image. If the layer cannot be made so that a lock reproduces it, the
    whole image is built.
  - A workload that compiles does so in a volume, which stays until the image is made. Wheels that another image of the
    store holds are not compiled again.
  - In check mode it reports a change, and does not start the engine.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""

RECIPE = "/run/rocmenv/recipe"
RESULT = "/run/rocmenv/result"
WORKLOADS = "workloads.json"
# An overlay takes about a hundred, and each slows a container's start.
MOST_LAYERS = 20
KEEP_COMPILED = "free some space, and the same command goes on from here; rocmenv prune would delete what is compiled"
HINTS = {
    "lock-unmet": "take the image itself, with rocmenv export and rocmenv import, or install without --locked",
    "package-unknown": "check the spelling of each --package",
}


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    engine = Engine(step, journal.store)
    if check_mode:
        # Even a question makes Podman set up its storage, and the plan has this step only for a missing image.
        return {"changed": True}
    notes = engine.start(journal)
    if step["image"] in engine.own_images():
        notes = _remove_caches(engine, step, journal)
        return {"changed": unpack_if_vfs(engine, step, journal), "notes": notes}
    if twin := _already_built(engine, step):
        engine.call("tag", twin, step["image"])
        notes = [f"nothing had to be built: {twin} has the same contents"]
    elif _name_lower_layers(engine, step):
        notes = ["nothing had to be built: another image is built on this one"]
    else:
        notes = engine.with_vfs_fallback(lambda: _make_image(engine, step, journal), notes, journal)
    notes += _remove_caches(engine, step, journal)
    unpack_if_vfs(engine, step, journal)
    return {"changed": True, "notes": notes}


def _remove_caches(engine: Engine, step: dict[str, Any], journal: JournalFile) -> list[str]:
    volumes = [cache["volume"] for cache in step.get("caches", ())]
    if volumes:
        # An interrupted build's container would hold them.
        engine.clear_build(step["image"].rpartition("/")[0])
    return remove_caches(engine, volumes, journal)


def _make_image(engine: Engine, step: dict[str, Any], journal: JournalFile) -> list[str]:
    repository = step["image"].rpartition("/")[0]
    with engine.building(repository) as (container, scratch), journal.unlocked():
        layered, layer_notes = _add_layer(engine, step, container, scratch, journal)
        if layered:
            return layer_notes
        base, base_notes = provide_base(engine, step["base"], repository, scratch)
        notes = _test_run(engine, step, base, scratch)
        caches = open_caches(engine, step, container, journal)
        notes += _build(engine, step, base, container, scratch, caches, step["recipe"], _base_labels(base))
    return layer_notes + notes + base_notes


def _add_layer(
    engine: Engine, step: dict[str, Any], container: str, scratch: str, journal: JournalFile
) -> tuple[bool, list[str]]:
    """Builds the image on its parent, if it has one. Returns whether that was done, and notes."""
    parent = step.get("parent")
    if not parent or parent["image"] not in engine.own_images():
        return False, []
    identity, layers = engine.inspect(parent["image"], "{{.Id}} {{len .RootFS.Layers}}").split()
    if int(layers) >= MOST_LAYERS:
        return False, [f"{parent['image']} has {layers} layers, so the image was built afresh"]
    notes = engine.test_run(parent["image"], f"{scratch}/layer")
    recipe = {name: text for name, text in step["recipe"].items() if name != WORKLOADS or not parent["has_workloads"]}
    caches = [] if parent["has_workloads"] else open_caches(engine, step, container, journal)
    labels = {BUILT_ON + parent["recipe"]: identity}
    try:
        notes += _build(
            engine, step, parent["image"], container, f"{scratch}/layer", caches, {**recipe, "layer": ""}, labels
        )
    except StepError as error:
        if error.fields["code"] != "layer-unfit":
            raise
        engine.succeeds("rm", "--force", container)
        return False, [*notes, f"the image was built afresh: {error}"]
    return True, notes


def _name_lower_layers(engine: Engine, step: dict[str, Any]) -> bool:
    """Gives the step's name to an image that one of ours is built on, as after taking a package out again."""
    identities = engine.images_beneath(step["labels"]["rocmenv.recipe"])
    return any(engine.succeeds("tag", identity, step["image"]) for identity in identities)


def _base_labels(base: str) -> dict[str, str]:
    digest = f"sha256:{base.rpartition('-')[2]}"
    return {"rocmenv.base": base.rpartition(":")[2], "org.opencontainers.image.base.digest": digest}


def _already_built(engine: Engine, step: dict[str, Any]) -> str | None:
    """The name of an image of ours that was built from the same lock or recipe, if there is one."""
    pins = None if "beyond_pins=" in step["recipe"]["settings"] else step["recipe"].get("pins")
    label = (
        f"rocmenv.contents={_contents(step, pins)}" if pins else f"rocmenv.recipe={step['labels']['rocmenv.recipe']}"
    )
    return next(iter(engine.own_images(label)), None)


def _contents(step: dict[str, Any], pins: str) -> str:
    """A hash of what an image holds, which is equal for a lock and for the image that it was taken from."""
    workloads = step["recipe"].get(WORKLOADS, "")
    return hashlib.sha256(f"{step['labels']['rocmenv.targets']}\n{pins.strip()}{workloads}".encode()).hexdigest()


def _test_run(engine: Engine, step: dict[str, Any], base: str, scratch: str) -> list[str]:
    try:
        return engine.test_run(base, scratch)
    except StepError as error:
        # The trial with the other runtime starts from the same base.
        if not step["runtime_unavailable_as"] or CANNOT_MOUNT in str(error):
            engine.drop_base(base)
        raise


def _build(
    engine: Engine,
    step: dict[str, Any],
    base: str,
    container: str,
    scratch: str,
    caches: list[str],
    recipe: dict[str, str],
    labels: dict[str, str],
) -> list[str]:
    """Runs build.sh in the base and commits the result. Returns what the script has to tell the user."""
    laid_over = {f"root{path}": text for path, text in step["package_set"]["files"].items()}
    write_tree(f"{scratch}/recipe", {"build.sh": step["script"], **recipe, **laid_over})
    archives = [archive_address(step["base"].get(name)) for name in ("archive", "security_archive")]
    write_tree(f"{scratch}/machine", machine_files(*archives))
    mounts = [f"--volume={scratch}/recipe:{RECIPE}:ro", f"--volume={scratch}/machine:{MOUNT}:ro", *caches]
    # The list of packages comes out through a mount. `podman run` may return before the container is cleaned up, and
    # `podman cp` then reads from a root that is being unmounted. `commit` holds the lock that the clean-up needs.
    os.mkdir(f"{scratch}/result")
    mounts.append(f"--volume={scratch}/result:{RESULT}")
    done = attempt(engine.run_command(f"--name={container}", *mounts, base, "sh", f"{RECIPE}/build.sh"))
    if done.returncode:
        raise _explain(step, done.stdout)
    notes = re.findall(r"^rocmenv-note (.*)", done.stdout, re.M)
    with open(f"{scratch}/result/packages", encoding="utf-8") as packages:
        found = {"rocmenv.contents": _contents(step, packages.read()), **labels}
    found |= {cache["label"]: cache["wheels"] for cache in step.get("caches", ())}
    changes = [f"--change=LABEL {name}={value}" for name, value in {**step["labels"], **found}.items()]
    # Podman stages the layer in TMPDIR, which may be memory.
    commit = ["env", f"TMPDIR={scratch}", *engine.command, "commit", *changes, '--change=CMD ["/bin/bash"]']
    done = attempt([*commit, container, step["image"]])
    if done.returncode:
        raise _explain(step, done.stdout)
    return notes


def _explain(step: dict[str, Any], output: str) -> StepError:
    said = re.search(r"^rocmenv-failed (\S+) (.*)", output, re.M)
    code, reason = said.groups() if said else ("build-failed", error_line(output))
    if re.search("no space left on device|enough free space", output, re.I):
        hint = KEEP_COMPILED if step.get("caches") else "rocmenv prune"
        return StepError("disk-full", "the disk filled up while the image was built", hint, refused=True)
    if code == "archive-unreachable":
        return unreachable(step["base"], reason)
    if code == "vendor-unreachable":
        message = f"the source of this release cannot be used: {reason}"
        return StepError("source-unreachable", message, "check the network", refused=True, unavailable=step["source"])
    if answer := re.search(r'^\{.*"code": "workload-.*\}$', output, re.M):
        told = json.loads(answer[0])
        return StepError(told["code"], told["message"], told["hint"], refused=True, unavailable=told["unavailable"])
    if code == "layer-unfit":
        return StepError(code, reason)
    if code in HINTS:
        return StepError(code, reason, HINTS[code], refused=True)
    return StepError("build-failed", f"the image could not be built: {reason}")


if __name__ == "__main__":
    run_step(apply, "build_image")
