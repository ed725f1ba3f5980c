"""What a long history costs: python -m tests.benchmarks.journal [RUNS]

A throwaway host installs and uninstalls a small package with real apt, with a new journal and then with a long one.
"""

import itertools
import json
import os
import resource
import sys
import time

from tests.checkouts import CHECKOUT
from tests.lab.host import Host
from tests.lab.made_up import ENV, INSTALL, LAYER

JOURNAL = "/var/lib/rocmenv/journal.json"
# Packages that one run changes, in turn: a system environment comes and goes, then a kernel, a container and a venv.
PACKAGES = (250, 250, 6, 0, 0)
COMMANDS = {
    "install": f"{INSTALL} one",
    "install, nothing to do": f"{INSTALL} one",
    "list": "rocmenv list",
    "run": "rocmenv run -- true",
    "history": "rocmenv history",
    "doctor": "rocmenv doctor || true",
    "report": "rocmenv report -o /tmp/report.tar.gz",
    "uninstall": "rocmenv uninstall env --yes",
    "rollback": "rocmenv rollback --yes",
}


def main(runs=2000):
    seconds = {}
    for count in (0, int(runs)):
        with Host(LAYER, shortcuts=False) as host:
            if count:
                host.write(JOURNAL, long_journal(count))
                print(f"{count} runs, {host.path(JOURNAL).stat().st_size / 1e6:.0f} MB as the first release wrote them")
            seconds[count] = [_cost(host, command) for command in COMMANDS.values()]
    print(f"{'CPU seconds, and wall':24}{'new':>16}{f'{runs} runs':>16}")
    for label, *costs in zip(COMMANDS, *seconds.values(), strict=True):
        print(f"{label:24}" + "".join(f"{cpu:9.1f}{wall:7.1f}" for cpu, wall in costs))
    print(f"load {os.getloadavg()[0]:.1f}")


def long_journal(count):
    record = json.loads((CHECKOUT / "tests/formats/1/machine/environments/packages.json").read_text())
    change = {"before": None, "after": "6.4.3-4+b1", "owner": "environment:packages@trixie", "kept": None}
    runs = [
        {
            **{"id": f"{number:032x}", "action": "install", "title": "install packages", "state": "undone"},
            "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1.7e9 + 3600 * number)),
            "packages": {f"librocm-library{each}-dev": change for each in range(packages)},
            "files": {"/etc/rocmenv/modulefiles/rocmenv/packages": {"before": None, "owner": "modules:packages"}},
            "records": {"packages": {"before": record, "after": record}},
        }
        for number, packages in zip(range(count), itertools.cycle(PACKAGES))
    ]
    return json.dumps({"format": 1, "packages": {}, "files": {}, "runs": runs}, indent=1)


def _cost(host, command):
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    host.run(command, env=ENV)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.perf_counter() - start


if __name__ == "__main__":
    main(*sys.argv[1:])
