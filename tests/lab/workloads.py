"""What the tests of workloads share."""

import json

from rocmenv.catalog.load import load_catalog
from tests.lab.runtimes import DEBIAN_14
from tests.standins.server import SITE

# ggml passes over a Vulkan device that is only the CPU, unless it is named.
LAVAPIPE = {"GGML_VK_VISIBLE_DEVICES": "0"}
# A card that takes every command, does nothing, and reports success.
IDLE_CARD = {"LD_PRELOAD": "libamdgpu_noop_drm_shim.so", "AMDGPU_GPU_ID": "navi21"}


def change(host, *arguments, **how):
    """The JSON of a command that changes something."""
    return json.loads(host.run(["rocmenv", *arguments, "--yes", "--json"], **how).stdout)


def statuses(answer):
    """How each check of an install went."""
    return {rung["id"]: rung["status"] for rungs in answer["verified"].values() for rung in rungs}


def messages(answer):
    """What each check said, or all that is known of one that did not pass."""
    rungs = [rung for rungs in answer["verified"].values() for rung in rungs]
    return {rung["id"]: rung["message"] if rung["status"] == "passed" else str(rung) for rung in rungs}


def recipe_of(workload, variant):
    return next(each.install for each in load_catalog().workloads[workload].variants if each.name == variant)


def repin(host, workload, variant, **install):
    """A site's profile puts a stand-in's commit or checksum in place of the real one."""
    profile = {"workloads": {workload: {"variants": {variant: {"install": install}}}}}
    host.write(f"{SITE}/workloads/{workload}.yaml", json.dumps(profile))


def _install_llama(host):
    answer = change(host, "install", "--gpu", "gfx803", "--with", "llama.cpp", "--no-host")
    assert statuses(answer) == {"llama.cpp": "passed", "llama.cpp-gpu": "not-run"}, answer["verified"]
    host.install("mesa-drm-shim")


FORKY_LLAMA = DEBIAN_14.derive("llama", setup=_install_llama, inputs=("rocmenv/formats/record.py",))
