"""rocmenv's own files: those that are damaged, and those that show a mirror's secret."""

from collections.abc import Iterator

from rocmenv.doctor.findings import FIX, Diagnosis, Evidence, Observation
from rocmenv.planning.apt.secrets import exposures
from rocmenv.planning.commands.damaged_store import STORE_DAMAGED, may_mend

EXPOSED = "secret-exposed"


def observe(diagnosis: Diagnosis) -> Iterator[Observation]:
    machine = diagnosis.machine
    for each in machine.damage:
        evidence = Evidence(each.reason, each.path)
        needs = None if each.scope == "machine" else ()
        yield Observation(
            STORE_DAMAGED, "error", evidence, f"{FIX} --only {STORE_DAMAGED}", needs, fixable=may_mend(each, machine)
        )
    for path in dict.fromkeys(each.path for each in exposures(machine)):
        evidence = Evidence("every user can read a mirror's password or token here", path)
        may_fix = machine.probed.privilege != "none"
        yield Observation(EXPOSED, "warning", evidence, f"{FIX} --only {EXPOSED}", fixable=may_fix)
