"""Runs the user's command in an environment, and records what it asks of rocBLAS."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from rocmenv.environments.launch import command_for
from rocmenv.environments.store import Record
from rocmenv.errors import InputError, RocmenvError

# The bench log is written call by call, so it outlives a program that is killed, which the profile log does not. The
# loader's log tells which rocBLAS the command took. These are set inside, since a container is given no LD_ variable.
_RECORD = (
    'export ROCBLAS_LAYER=2 ROCBLAS_LOG_BENCH_PATH="$1/calls" LD_DEBUG=files LD_DEBUG_OUTPUT="$1/loader"; '
    'shift; exec "$@"'
)
_LOADED = re.compile(rb"calling init: (.*/librocblas[^/\n]*\.so[^/\n]*)$", re.M)
_END = b"\0\n"


class Recording(msgspec.Struct, frozen=True):
    # How often each line of the bench log came that may be a product.
    lines: dict[str, int]
    # The path of each rocBLAS that was loaded.
    libraries: tuple[str, ...]


def record_command(
    record: Record, argv: Sequence[str], environ: Mapping[str, str], volumes: Sequence[str], directory: Path
) -> Recording:
    """Runs the command with its output on stderr. Ctrl-C ends the command, as a server needs, and not the recording."""
    script = ["/bin/sh", "-c", _RECORD, "rocmenv", str(directory), *argv]
    # The session that `directory` belongs to has given the same warnings.
    command, variables = command_for(record, script, environ, volumes=[str(directory), *volumes], warn=lambda _: None)
    with _counted_lines(directory / "calls") as lines, _noted_interrupts() as interrupts:
        status = subprocess.run(command, env=variables, stdout=sys.stderr.fileno()).returncode
    status = status if status >= 0 else 128 - status
    if status in (126, 127) and not lines:
        problem = "is not found" if status == 127 else "cannot be run"
        raise InputError("bad-command", f"{argv[0]} {problem} in {record['name']}", "rocmenv current")
    if status not in (0, 128 + signal.SIGINT) and not interrupts:
        hint = f"see why with: rocmenv run --env {record['name']} -- {shlex.join(argv)}"
        if lines:
            hint = f"to tune its products all the same, give the command as: sh -c '\"$@\"; true' sh {shlex.join(argv)}"
        raise RocmenvError("command-failed", f"{argv[0]} exited with status {status}, so nothing was tuned", hint)
    loaded = (path for log in directory.glob("loader.*") for path in _LOADED.findall(log.read_bytes()))
    return Recording(dict(lines), tuple(sorted(set(map(os.fsdecode, loaded)))))


@contextlib.contextmanager
def _counted_lines(path: Path) -> Iterator[Counter[str]]:
    """Makes a named pipe, and counts the lines that are written to it during the block.

    A file would not do: rocBLAS empties its log for every new handle, in every process.
    """
    os.mkfifo(path, 0o600)
    lines: Counter[str] = Counter()
    # Open for writing too, so that the pipe does not end between two processes.
    with open(os.open(path, os.O_RDWR), "rb") as pipe:

        def count() -> None:
            while not (line := pipe.readline()).endswith(_END):
                if b"gemm" in line:
                    lines[line.decode(errors="replace").strip()] += 1

        reader = threading.Thread(target=count, daemon=True)
        reader.start()
        try:
            yield lines
        finally:
            os.write(pipe.fileno(), _END)
            reader.join()


@contextlib.contextmanager
def _noted_interrupts() -> Iterator[list[int]]:
    interrupts: list[int] = []
    earlier = signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
    try:
        yield interrupts
    finally:
        signal.signal(signal.SIGINT, earlier)
