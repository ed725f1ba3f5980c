"""A throwaway copy of the machine that runs the tests, with its software, limits, cgroups and process ids.

Lab hosts are minimal and have namespaces of their own, which hides what a machine with a past does.
"""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

from tests.checkouts import CHECKOUT, copy_checkout
from tests.lab import outside
from tests.lab.cache import scratch
from tests.lab.shell import Shell, words

NEWCOMER = "rocmenv-newcomer"
NEWCOMER_ID = 28471
# An engine's overlays cannot have an overlay beneath them. Being empty, these also hide what the machine has there.
DISKS = ("var/lib/containers", "var/lib/docker", "var/lib/rocmenv", "var/tmp", "root/.local/share")
ENTER = """
space=$1; shift
mount -t overlay overlay "$space/root" \
    -o "lowerdir=/,upperdir=$space/changes,workdir=$space/work,redirect_dir=on,volatile"
cd "$space/root"
for disk; do mkdir -p "$space/disks/$disk" "$disk"; mount --bind "$space/disks/$disk" "$disk"; done
for shared in proc sys dev; do mount --rbind "/$shared" "$shared"; done
mount -t tmpfs tmpfs dev/shm; mount -t tmpfs -o mode=755 tmpfs run
mkdir run/lock; chmod 1777 var/tmp
pivot_root . .; umount --lazy .; mount --make-rshared /; cd /
echo ready; read -r _ || true
"""


class Overlay(Shell):
    """Use it in a `with` block. Root and NEWCOMER, whose sudo asks nothing, each have a clone in their home."""

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            space = stack.enter_context(scratch())
            for name in ("root", "changes", "work"):
                (space / name).mkdir()
            command = ["unshare", "--mount", "sh", "-ec", ENTER, "sh", space, *DISKS]
            self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            stack.callback(self._holder.communicate)
            assert self._holder.stdout.readline() == "ready\n", "the overlay did not start; see stderr"
            stack.callback(self._end_processes, self.path("/").stat().st_dev)
            self._move_in()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *error):
        self._cleanup.close()

    def argv(self, command, *, user="root", cwd=None, env=None):
        home = "/root" if user == "root" else f"/home/{user}"
        # The machine's own PATH is part of its past, but the tests' tools are not.
        path = [entry for entry in os.environ["PATH"].split(":") if not entry.startswith(str(CHECKOUT))]
        variables = {"HOME": home, "USER": user, "LANG": "C.UTF-8", "PATH": ":".join(path)}
        if user != "root":
            variables["PATH"] = f"{home}/.local/bin:/usr/local/bin:/usr/bin:/bin"
            variables["XDG_RUNTIME_DIR"] = f"/run/user/{NEWCOMER_ID}"
        variables |= outside.variables() | (env or {})
        return [
            *("nsenter", f"--target={self._holder.pid}", "--mount"),
            *("/usr/bin/setpriv", f"--reuid={user}", f"--regid={user}", "--init-groups"),
            *("/usr/bin/env", "--default-signal", "--ignore-environment", f"--chdir={cwd or home}"),
            *(f"{name}={value}" for name, value in variables.items()),
            *words(command),
        ]

    def path(self, inside):
        return Path(f"/proc/{self._holder.pid}/root") / inside.lstrip("/")

    def _move_in(self):
        for path, text in outside.network_files(os.uname().nodename).items():
            self.path(path).unlink(missing_ok=True)
            self.path(path).write_text(text)
        self.run("rm -rf /usr/local/bin/rocmenv /etc/rocmenv")
        self.run(f"useradd --create-home --no-log-init --uid {NEWCOMER_ID} {NEWCOMER}")
        if not self.path("/usr/bin/sudo").exists():
            self.run("apt-get update")
            self.install("sudo")
        self.write(f"/etc/sudoers.d/{NEWCOMER}", f"{NEWCOMER} ALL=(ALL) NOPASSWD: ALL\n", mode=0o440)
        for home in ("/root", f"/home/{NEWCOMER}"):
            self.run(["mkdir", f"{home}/rocmenv-clone"])
            copy_checkout(self.path(f"{home}/rocmenv-clone"))
        runtime = f"/run/user/{NEWCOMER_ID}"
        self.run(f"mkdir -p {runtime}; chmod 700 {runtime}; chown -R {NEWCOMER}: {runtime} /home/{NEWCOMER}")

    def _end_processes(self, device):
        """Rootless Podman leaves one behind, and there is no PID namespace to take it along."""
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (process / "root").stat().st_dev == device and int(process.name) != self._holder.pid:
                    os.kill(int(process.name), signal.SIGKILL)
