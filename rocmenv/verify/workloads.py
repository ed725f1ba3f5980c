"""Runs each workload's own checks: the one that needs no GPU, and then the one that does."""

import os
import shlex

import msgspec

from rocmenv.catalog.model import Catalog
from rocmenv.catalog.workloads import Check, workload_file
from rocmenv.environments.launch import print_warning
from rocmenv.environments.store import store_directory
from rocmenv.formats.record import Environment
from rocmenv.planning.kinds.registry import layout_of
from rocmenv.planning.workloads.placeholders import filled
from rocmenv.planning.workloads.placement import paths_of
from rocmenv.verify.binaries import read_code
from rocmenv.verify.byte_range import DamagedError
from rocmenv.verify.coverage import match, need_of
from rocmenv.verify.results import DOCTOR, Rung
from rocmenv.verify.session import Session, enter

# A framework's first start compiles kernels, or itself.
SECONDS = 600
# A check names a file with a line that starts so, and that file must hold the code of every target.
CODE_IN = "code-in "


def check_workloads(
    environment: Environment, catalog: Catalog, *, gpu: bool, seconds: int = SECONDS
) -> tuple[Rung, ...]:
    """Returns a rung for each workload's checks, with the ids NAME and NAME-gpu.

    `gpu` says whether the environment has a card that it may use now.
    """
    if not environment.builds:
        return ()
    with enter(msgspec.to_builtins(environment), os.environ, seconds, print_warning) as session:
        return tuple(rung for name in environment.builds for rung in _check(name, environment, catalog, session, gpu))


def gpu_check_not_run(name: str, *, gpu: bool) -> Rung:
    return Rung(f"{name}-gpu", "not-run", "the check before it failed" if gpu else "no card can be used")


def _check(name: str, environment: Environment, catalog: Catalog, session: Session, gpu: bool) -> list[Rung]:
    variants = catalog.workloads[name].variants if name in catalog.workloads else ()
    variant = next((each for each in variants if each.name == environment.builds[name].variant), None)
    if variant is None:
        return [Rung(name, "not-provable", "these profiles do not describe that build")]
    paths = paths_of(name, environment, layout_of(environment, store_directory(environment.scope)))._asdict()
    if library := catalog.workloads[name].library:
        paths |= msgspec.structs.asdict(library)
    first = _run(name, filled(variant.check_without_gpu, paths), environment, catalog, session)
    if variant.check_with_gpu is None:
        return [first]
    if first.status == "failed" or not gpu:
        return [first, gpu_check_not_run(name, gpu=gpu)]
    return [first, _run(f"{name}-gpu", filled(variant.check_with_gpu, paths), environment, catalog, session)]


def _run(label: str, check: Check, environment: Environment, catalog: Catalog, session: Session) -> Rung:
    script = session.directory / "input"
    script.write_bytes(workload_file("checks", check.input, catalog.site).read_bytes() if check.input else b"")
    for name in check.files:
        (session.directory / name).write_bytes(workload_file("checks", name, catalog.site).read_bytes())
    outcome = session.run(["sh", "-c", f"exec <{shlex.quote(str(script))}; {check.run}"])
    said = [line for line in outcome.lines if not line.startswith(CODE_IN)]
    evidence = tuple((said + outcome.error_lines)[-10:])
    if outcome.status:
        message = f"it {outcome.describe_failure(outcome.error_lines or said)}"
        return Rung(label, "failed", message, DOCTOR, evidence=evidence)
    for path in (line.removeprefix(CODE_IN) for line in outcome.lines if line.startswith(CODE_IN)):
        if fault := _missing_code(path, environment, catalog, session):
            return Rung(label, "failed", fault, f"rocmenv verify --file {shlex.quote(path)}", evidence=evidence)
        said[-1:] = [", ".join([*said[-1:], f"with code for {', '.join(environment.build_targets)}"])]
    return Rung(label, "passed", said[-1] if said else "its check succeeds", evidence=evidence)


def _missing_code(path: str, environment: Environment, catalog: Catalog, session: Session) -> str | None:
    try:
        with session.open(path) as span:
            held = {target for bundle in read_code(span).bundles for target in bundle}
    except DamagedError as error:
        return f"{path} cannot be read: {error}"
    # A build that holds generic code was made by a compiler whose runtime loads it.
    needs = (need_of(target, target, (), catalog, None, generic=True) for target in environment.build_targets)
    missing = [need.card for need in needs if not match(held, need)]
    return f"{path} has no code for {', '.join(missing)}" if missing else None
