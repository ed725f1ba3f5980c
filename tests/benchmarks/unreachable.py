"""What it costs `rocmenv install` to find AMD out of reach. As root: python -m tests.benchmarks.unreachable [ROUNDS]

With no terminal and no --yes, the command stops once it has settled on a plan.
"""

import os
import statistics
import sys
import time

from tests.lab.host import Host
from tests.lab.layers import DEBIAN_13
from tests.standins.server import dead_address

INSTALL = "rocmenv install --gpu gfx1030"


def main(rounds=5):
    with Host(DEBIAN_13) as host, dead_address() as refusing, dead_address(silent=True) as silent:
        cases = {
            "not asked (--channel distro)": (f"{INSTALL} --channel distro", refusing),
            "refuses connections": (INSTALL, refusing),
            "never answers": (INSTALL, silent),
        }
        times = [[_seconds(host, *case) for case in cases.values()] for _ in range(int(rounds))]
    medians = [statistics.median(column) for column in zip(*times, strict=True)]
    for name, median in zip(cases, medians, strict=True):
        print(f"AMD {name}: {median:.1f} s, {median - medians[0]:.1f} s more, ratio {median / medians[0]:.1f}")
    print(f"load {os.getloadavg()[0]:.1f}")


def _seconds(host, command, mirror):
    start = time.perf_counter()
    result = host.run(command, env={"ROCMENV_MIRROR": mirror}, check=False)
    elapsed = time.perf_counter() - start
    assert "librocblas-dev" in result.stdout, result.stderr
    return elapsed


if __name__ == "__main__":
    main(*sys.argv[1:])
