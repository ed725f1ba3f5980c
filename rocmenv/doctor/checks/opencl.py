"""Whether programs that use OpenCL can find AMD's driver."""

import shlex
from collections.abc import Iterator

from rocmenv.doctor.checks.targets import CRASH
from rocmenv.doctor.findings import Diagnosis, Evidence, Observation
from rocmenv.machine.inspection.programs import OPENCL_LIBRARY, VENDORS
from rocmenv.machine.inspection.settings import OPENCL_VENDORS

CAUSE = "opencl-unregistered"
WORKLOAD = "opencl-desktop"


def observe(diagnosis: Diagnosis) -> Iterator[Observation]:
    drivers, is_suspected = diagnosis.inspection.opencl, CAUSE in diagnosis.suspected
    if any(each.found for each in drivers or ()) and diagnosis.logged([CRASH]) and not diagnosis.suspected:
        for name in diagnosis.installed(diagnosis.landmarks.mesa_opencl):
            evidence = diagnosis.package(name, ", so OpenCL programs load it beside AMD's driver")
            yield Observation("opencl-from-mesa", "warning", evidence, is_guess=True)
    if drivers is None or any(each.found for each in drivers) or not diagnosis.cards:
        return
    own = diagnosis.machine.own_environments
    # An environment of ours, or the user, names another directory of drivers.
    if not is_suspected and (
        diagnosis.settings(OPENCL_VENDORS) or any(OPENCL_VENDORS in each.variables for each in own)
    ):
        return
    trees = [
        tree for tree in diagnosis.inspection.trees if is_suspected or all(each.prefix != tree.prefix for each in own)
    ]
    paths = [path for tree in trees for name, path in (tree.libraries or {}).items() if name.startswith(OPENCL_LIBRARY)]
    file = drivers[0].path if drivers else f"{VENDORS}/amdocl64.icd"
    remedy = (
        f"sudo mkdir -p {VENDORS} && echo {shlex.quote(paths[-1])} | sudo tee {shlex.quote(file)}" if paths else None
    )
    # Ours is registered through the journal, so that it follows an upgrade and goes with the environment.
    for each in own:
        if each.kind == "system" and each.prefix and paths and paths[-1].startswith(f"{each.prefix}/"):
            remedy = f"rocmenv add {WORKLOAD} --env {shlex.quote(each.name)}"
    for driver in drivers:
        evidence = Evidence(f"it names {driver.library}, which the loader does not find", driver.path, 1)
        yield Observation(CAUSE, "warning", evidence, remedy)
    if paths and not drivers:
        yield Observation(CAUSE, "warning", Evidence(f"no file in {VENDORS} names it", paths[-1]), remedy)
    elif is_suspected and not drivers:
        yield Observation(CAUSE, "error", Evidence("it names no driver of AMD's, and no ROCm here has one", VENDORS))
