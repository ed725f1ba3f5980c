"""Running programs, and failing with a reason."""

from __future__ import annotations

import base64
import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

NETWORK_HINT = "check the network and https_proxy, or name a mirror in ROCMENV_MIRROR"


class InstallError(Exception):
    """A failure with a code and a hint. `unavailable` is an address that planning should avoid."""

    def __init__(self, code: str, message: str, hint: str = "", unavailable: str = "") -> None:
        super().__init__(without_logins(" ".join(message.split())))
        self.code = code
        self.hint = hint
        self.unavailable = unavailable


def attempt(command: Sequence[str | Path], variables: Mapping[str, str] = {}) -> subprocess.CompletedProcess[str]:
    """Runs a program and returns its result. Of its failures, only a full disk raises.

    What it prints goes to the log as well, at once, so that a long build can be followed.
    """
    print(without_logins(f"$ {' '.join(map(str, command))}"), flush=True)
    lines = []
    with subprocess.Popen(
        command,
        env={**os.environ, **variables},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as program:
        for line in program.stdout or ():
            lines.append(line)
            print(without_logins(line.rstrip("\n")), flush=True)
    done = subprocess.CompletedProcess(command, program.returncode, "".join(lines))
    if done.returncode and re.search("No space left|quota exceeded", done.stdout):
        raise InstallError("disk-full", "the disk filled up", "free some space, then try again")
    return done


def run(command: Sequence[str | Path], variables: Mapping[str, str] = {}) -> str:
    """Runs a program and returns its output. Raises if it fails."""
    done = attempt(command, variables)
    if done.returncode:
        lines = done.stdout.strip().splitlines() or [f"status {done.returncode}"]
        reason = next((line for line in lines if re.search(r"\berror\b", line, re.I)), lines[-1])
        raise InstallError("build-failed", f"{Path(command[0]).name} failed: {reason[:300]}", "the log has its output")
    return done.stdout


def delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def login_apart(url: str) -> tuple[str, str]:
    """Splits an address into the address without its login, and the Authorization header's value, if it has one."""
    parts = urlsplit(url)
    login, _, host = parts.netloc.rpartition("@")
    if not login:
        return url, ""
    secret = unquote_to_bytes(login if ":" in login else f"{login}:")
    return parts._replace(netloc=host).geturl(), f"Basic {base64.b64encode(secret).decode()}"


def without_logins(text: str) -> str:
    return re.sub(r"//[^/ ]*@", "//", text)
