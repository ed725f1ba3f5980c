"""A shell inside an environment. It needs only sh and coreutils there, and a container is started only once."""

import contextlib
import io
import os
import re
import select
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from rocmenv.environments import store
from rocmenv.environments.launch import piped_command_for
from rocmenv.errors import RocmenvError
from rocmenv.verify.byte_range import ByteRange, DamagedError
from rocmenv.verify.results import DOCTOR

MAX_OUTPUT_BYTES = 8 << 20
# For an engine to start, and for the shell to answer after a command's own time is up.
GRACE_SECONDS = 60

# `timeout` runs inside, because killing an engine's client leaves the container running. It kills its own process
# group and with that itself, so the shell answers even if the program is stuck in the kernel's driver.
_SETUP = """
ulimit -c 0
trap 'kill "$job"; exit 1' TERM
ask() { timeout -s KILL "$@" </dev/null >out 2>err & job=$!; wait "$job"; echo "status $?"; } 2>/dev/null
"""
_ESCAPES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]")


class CommandResult(msgspec.Struct, frozen=True):
    status: int
    stdout: bytes
    stderr: bytes
    # The limit in seconds, if the command ran into it.
    timed_out: int | None = None

    @property
    def lines(self) -> list[str]:
        return _lines(self.stdout)

    @property
    def error_lines(self) -> list[str]:
        return _lines(self.stderr)

    def describe_failure(self, lines: Sequence[str]) -> str:
        """Says how the command failed, with the one of `lines` that most likely tells why."""
        if self.timed_out:
            return f"did not finish in {self.timed_out} s"
        signals = {128 + each.value: each.name for each in signal.Signals}
        ending = f"died of {signals[self.status]}" if self.status in signals else f"exited with status {self.status}"
        telling = [line for line in lines if "error" in line.lower()] or lines[-1:]
        return f"{ending}: {telling[0]}" if telling else ending


class Session:
    """Runs commands in one shell inside an environment.

    They run in `directory`, which has the same path inside and on the host.
    """

    def __init__(self, shell: "subprocess.Popen[bytes]", directory: Path, seconds: int) -> None:
        self._shell = shell
        self.directory = directory
        self.seconds = seconds

    def run(self, argv: Sequence[str]) -> CommandResult:
        started = time.monotonic()
        status = self._send(f"ask {self.seconds} {shlex.join(argv)}")
        late = status == 128 + signal.SIGKILL and time.monotonic() - started >= self.seconds
        return CommandResult(status, self._take("out"), self._take("err"), self.seconds if late else None)

    def begin(self) -> None:
        if self._send(f"{_SETUP}cd {shlex.quote(str(self.directory))} || exit; ask 60 true"):
            raise RocmenvError("cannot-enter", "the environment has no working `timeout`", "install coreutils in it")

    @contextlib.contextmanager
    def open(self, path: str) -> Iterator[ByteRange]:
        size = self.run(["stat", "-L", "-c", "%s", "--", path])
        if size.status:
            raise DamagedError(f"stat {size.describe_failure(size.error_lines)}")
        yield ByteRange(io.BufferedReader(_RemoteFile(self, path), 256 << 10), 0, int(size.stdout))

    def real_path(self, path: str) -> str:
        return os.fsdecode(self.run(["realpath", "-z", "--", path]).stdout).removesuffix("\0")

    def names_under(self, directory: str) -> list[str]:
        found = self.run(["find", "-H", directory, "!", "-type", "d", "-printf", r"%f\0"])
        return os.fsdecode(found.stdout).split("\0")[:-1]

    def _send(self, command: str) -> int:
        """Sends a line to the shell, and returns the exit status that it answers with."""
        assert self._shell.stdin
        assert self._shell.stdout
        with contextlib.suppress(BrokenPipeError):
            self._shell.stdin.write(os.fsencode(f"{command}\n"))
        # An engine may print lines of its own before the first answer.
        while select.select([self._shell.stdout], [], [], self.seconds + GRACE_SECONDS)[0]:
            line = self._shell.stdout.readline()
            if answer := re.fullmatch(rb"status (\d+)\n", line):
                return int(answer[1])
            if not line:
                break
        said = _lines(self._take("shell"))
        message = f"nothing runs in the environment: {said[-1] if said else 'its shell does not answer'}"
        raise RocmenvError("cannot-enter", message, DOCTOR)

    def _take(self, name: str) -> bytes:
        """Reads an output file and removes it.

        A program that outlived its time then cannot write into the next one's answer.
        """
        path = self.directory / name
        with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
            path.unlink()
            return file.read(MAX_OUTPUT_BYTES)
        return b""


@contextlib.contextmanager
def enter(
    record: store.Record,
    environ: Mapping[str, str],
    seconds: int,
    warn: Callable[[str], None],
    volumes: Sequence[str] = (),
) -> Iterator[Session]:
    """Starts a shell in the environment for the length of the block. `seconds` is the limit for each command."""
    with _scratch() as directory, open(f"{directory}/shell", "wb") as log:
        argv, variables = piped_command_for(record, ["/bin/sh"], environ, volumes=[directory, *volumes], warn=warn)
        pipe = subprocess.PIPE
        shell = subprocess.Popen(argv, 0, env=variables, stdin=pipe, stdout=pipe, stderr=log, start_new_session=True)
        try:
            session = Session(shell, Path(directory), seconds)
            session.begin()
            yield session
        except BaseException:
            shell.terminate()
            raise
        finally:
            try:
                shell.communicate(timeout=10)
            except subprocess.TimeoutExpired:
                shell.kill()


class _RemoteFile(io.RawIOBase):
    def __init__(self, session: Session, path: str) -> None:
        self._session = session
        self._path = path
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (self._position if whence == os.SEEK_CUR else 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        where = [f"if={self._path}", f"skip={self._position}", f"count={len(buffer)}"]
        data = self._session.run(["dd", *where, "bs=256K", "iflag=skip_bytes,count_bytes", "status=none"]).stdout
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def _scratch() -> "tempfile.TemporaryDirectory[str]":
    """A temporary directory from which programs may be run. Hardened machines mount /tmp with noexec."""
    for parent in (tempfile.gettempdir(), "/var/tmp", store.cache_directory()):
        with contextlib.suppress(OSError):
            os.makedirs(parent, exist_ok=True)
            if not os.statvfs(parent).f_flag & os.ST_NOEXEC:
                return tempfile.TemporaryDirectory(prefix="rocmenv-verify-", dir=parent, ignore_cleanup_errors=True)
    raise RocmenvError("no-scratch", "there is no directory to run programs from", "set TMPDIR to one that allows it")


def _lines(output: bytes) -> list[str]:
    lines = _ESCAPES.sub("", output.decode(errors="replace")).split("\n")
    return [line.strip()[:1000] for line in lines if line.strip()]
