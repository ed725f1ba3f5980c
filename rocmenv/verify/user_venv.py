"""Runs workloads' own checks with the Python of a virtual environment that is the user's."""

import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence

from rocmenv.catalog.model import Catalog
from rocmenv.catalog.workloads import Check, Variant, workload_file
from rocmenv.verify.results import DOCTOR, Rung
from rocmenv.verify.workloads import SECONDS, gpu_check_not_run


def check_venv(
    venv: str,
    variants: Mapping[str, Variant],
    targets: Sequence[str],
    environ: Mapping[str, str],
    catalog: Catalog,
    *,
    gpu: bool,
) -> Iterator[Rung]:
    """Yields the rungs NAME and NAME-gpu for each workload. `gpu` says whether a card may be used now."""
    variables = {**environ, "PATH": f"{venv}/bin:{environ.get('PATH', '')}", "GPU_TARGETS": ";".join(targets)}
    for name, variant in variants.items():
        first = _run(name, variant.check_without_gpu, variables, catalog)
        yield first
        if variant.check_with_gpu and first.status == "passed" and gpu:
            yield _run(f"{name}-gpu", variant.check_with_gpu, variables, catalog)
        elif variant.check_with_gpu:
            yield gpu_check_not_run(name, gpu=gpu)


def _run(label: str, check: Check, variables: Mapping[str, str], catalog: Catalog) -> Rung:
    script = workload_file("checks", check.input, catalog.site).read_text() if check.input else ""
    # Not in the project, whose own modules could stand in for the workload's.
    with tempfile.TemporaryDirectory(prefix="rocmenv-") as directory:
        try:
            done = subprocess.run(
                ["/bin/sh", "-c", f"exec {check.run}"],
                input=script,
                cwd=directory,
                env=variables,
                capture_output=True,
                errors="replace",
                timeout=SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return Rung(label, "failed", f"it did not end in {SECONDS} s", DOCTOR)
    said = (done.stdout + (done.stderr if done.returncode else "")).strip().splitlines()[-10:]
    if done.returncode:
        message = said[-1] if said else f"it ended with status {done.returncode}"
        return Rung(label, "failed", message, DOCTOR, evidence=tuple(said))
    return Rung(label, "passed", said[-1] if said else "its check succeeds", evidence=tuple(said))
