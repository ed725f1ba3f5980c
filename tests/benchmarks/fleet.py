"""How a fleet's cost grows with its size.

python -m tests.benchmarks.fleet planning [SIZE...]    reads and plans captured machines
python -m tests.benchmarks.fleet ssh [SIZE...]         as root: hosts on loopback ports that need nothing
"""

import contextlib
import itertools
import resource
import sys
import tempfile
import time
from pathlib import Path

from rocmenv.fleet.survey import survey_host
from tests.fleet.hosts import Visits, wishes
from tests.machines import MachineFiles, shipped_catalog

SYSTEMS = ("bookworm", "trixie", "noble")
TARGETS = ("gfx803", "gfx906", "gfx1030", "gfx1100", "gfx1201", "gfx90a", None)
PACKAGES = 600
STANZA = "\nPackage: p{}\nStatus: install ok installed\nArchitecture: amd64\nVersion: 1.{}\nDescription: a package\n"


def planning(*sizes):
    """Times unpacking, reading and planning each machine from the collector's answer, with every result kept."""
    catalog, wished = shipped_catalog(), wishes()
    answers = [_capture(system, target) for system in SYSTEMS for target in TARGETS]
    for size in sizes or (100, 1000):
        start = time.process_time()
        surveys = [
            survey_host(lambda questions, answer=answer: answer, wished, catalog, inspect=False)
            for answer in itertools.islice(itertools.cycle(answers), size)
        ]
        seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        assert all(each.plan for each in surveys)
        print(f"{size} machines: {seconds:.2f} s of CPU, {seconds / size * 1000:.1f} ms each, peak {peak:.0f} MB")


def ssh(*sizes):
    from tests.lab.fleet import DEBIAN_13_SSH, Controller, statuses
    from tests.lab.host import Host
    from tests.lab.simulated.cards import plug

    sizes = sizes or (2, 5, 10, 20)
    with contextlib.ExitStack() as stack:
        controller = Controller(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        controller.variables = {"rocmenv_environments": [], "rocmenv_no_host": True, "rocmenv_command": False}
        costs = []
        for size in sizes:
            while len(controller.hosts) < size:
                host = stack.enter_context(Host(DEBIAN_13_SSH, rocmenv=False))
                plug(controller.add(f"node{len(controller.hosts)}", host), "gfx1030")
            # So that every size finds its connections open.
            controller.fleet("plan")
            start = time.perf_counter()
            assert set(statuses(controller.ask("apply", "--yes")).values()) == {"unchanged"}
            costs.append((time.perf_counter() - start) / size)
            print(f"{size} hosts: {costs[-1]:.2f} s each, {costs[-1] / costs[0]:.2f} of the cost at {sizes[0]}")


def _capture(system, target):
    with tempfile.TemporaryDirectory() as directory:
        files = MachineFiles(directory, system)
        if target:
            files.card(target)
        with (files.path / "var/lib/dpkg/status").open("a") as status:
            status.writelines(STANZA.format(number, number) for number in range(PACKAGES))
        visits, answers = Visits(files), []
        survey_host(lambda asked: answers.append(visits(asked)) or answers[-1], wishes(), files.catalog, inspect=False)
        (answer,) = answers
        return answer


if __name__ == "__main__":
    {"planning": planning, "ssh": ssh}[sys.argv[1]](*map(int, sys.argv[2:]))
