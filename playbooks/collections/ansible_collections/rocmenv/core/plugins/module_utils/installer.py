"""Runs the workload installer, which is the same program that runs inside an image."""

from __future__ import annotations

import json
import os
import tempfile
from typing import Any

from .journal import JournalFile
from .network import write_tree
from .step import StepError, attempt


def run_installer(step: dict[str, Any], plan: dict[str, Any]) -> list[str]:
    """Returns what the user should be told."""
    plan = {**plan, "uv": [step["python"], "-I", "-m", "uv"]}
    with tempfile.TemporaryDirectory(prefix="rocmenv-") as directory:
        write_tree(directory, {**step["installer"], "plan.json": json.dumps(plan)})
        done = attempt([step["python"], "-E", "-s", "-B", "-m", "installer", "plan.json"], cwd=directory)
    try:
        answer = json.loads(done.stdout.strip().rpartition("\n")[2])
    except ValueError:
        raise StepError("workload-failed", "the workload installer stopped unexpectedly") from None
    if done.returncode:
        raise StepError(answer["code"], answer["message"], answer["hint"], unavailable=answer["unavailable"])
    return list(answer["notes"])


def require_ours(path: str, journal: JournalFile) -> None:
    """The path comes from a record, which must not be able to point a deletion anywhere else."""
    folder, _, rest = os.path.relpath(path, journal.store).partition("/")
    if folder not in ("workloads", "venvs") or not rest:
        raise StepError("foreign-file", f"refusing to change {path}, which is not rocmenv's", refused=True)
