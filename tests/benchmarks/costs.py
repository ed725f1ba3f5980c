"""Times short commands, each as a multiple of starting Python."""

import os
import statistics
import subprocess
import time

BASELINE = "python -c pass"


def compare(commands, rounds):
    """Times the commands and prints a table.

    `commands` are by label, and one of them is BASELINE. They take turns, so that a change of load meets all.
    """
    samples = [{label: cost(command) for label, command in commands.items()} for _ in range(rounds)]
    width = max(map(len, commands)) + 2
    print(f"{'':{width}}{'CPU ms':>8}{'CPU ratio':>11}{'wall ratio':>12}")
    for label in commands:
        ratios = [statistics.median(each[label][n] / each[BASELINE][n] for each in samples) for n in (0, 1)]
        milliseconds = statistics.median(each[label][0] for each in samples) * 1000
        print(f"{label:{width}}{milliseconds:8.1f}{ratios[0]:11.2f}{ratios[1]:12.2f}")


def cost(command):
    """Seconds of CPU, children included, and of the clock."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    assert child.returncode == 0, command
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start
