"""Jobs to interrupt, the ways to do it, and what must hold afterwards."""

import contextlib
import json
import subprocess
import time
from dataclasses import dataclass, field

from tests.lab import images
from tests.lab.amd import BUILD_TOOLS_13, CARD, apt_state, pointed_at
from tests.lab.images import DEBIAN_12_IMAGE
from tests.lab.layers import DEBIAN_13
from tests.lab.shell import USER
from tests.standins.server import StandIn

DEBIANS_RUNTIME = "install --gpu gfx1030 --channel distro --usecase runtime --name debian --yes"
# What a terminal, the out-of-memory killer and a power cut do. The last ends every process of the throwaway host,
# and a boot would then find the users' runtime directories empty.
BLOWS = {
    "ctrl-c": "kill -INT -$(cat /run/lock/job)",
    "kill": "kill -KILL -$(cat /run/lock/job)",
    "cut": "kill -KILL -1; sleep 1; rm -rf /run/user/*/*",
}
# The first file that dpkg has written beside its final name.
UNPACKING = "ls /var/lib/dpkg/tmp.ci/control && ls /usr/lib/*/*.dpkg-new /opt/rocm/*.dpkg-new 2>/dev/null | grep ."


def _install_bystander(host):
    with StandIn() as amd:
        pointed_at(amd, host)(f"install {CARD} --kind venv --name bystander")


def _install_runtime(host):
    host.run(f"rocmenv {DEBIANS_RUNTIME}")


WITH_BYSTANDER = DEBIAN_13.derive("bystander", setup=_install_bystander, inputs=("rocmenv/formats/record.py",))
WITH_RUNTIME = WITH_BYSTANDER.derive("runtime", setup=_install_runtime)


@dataclass(frozen=True)
class Job:
    layer: object
    command: str
    # Works before, and must work at every moment.
    bystander: str = "run --env bystander -- hipcc"
    preparation: str | None = None
    user: str = "root"
    options: dict = field(default_factory=dict)


JOBS = {
    "install": Job(WITH_BYSTANDER, DEBIANS_RUNTIME),
    "uninstall": Job(WITH_RUNTIME, "uninstall debian --yes"),
    "rollback": Job(WITH_RUNTIME, "rollback --yes"),
    "upgrade": Job(
        BUILD_TOOLS_13,
        "upgrade amd --yes",
        bystander="run --env amd -- hipcc",
        preparation=f"install {CARD} --rocm 7.14 --name amd",
        # A blow leaves the stand-in's packages in apt's cache, where other hosts must not find them.
        options={"shortcuts": False},
    ),
    "build": Job(
        DEBIAN_12_IMAGE,
        "install --package bc --no-host --yes --gpu gfx803",
        bystander="run -- hello",
        user=USER,
        options={"cgroups": "hybrid"},
    ),
}


class Trial:
    """One job on one host."""

    def __init__(self, job, host, amd):
        self.job, self.host = job, host
        self.how = {"user": job.user, "env": amd.variables(host) if job.preparation else {}}
        host.run("chmod 1777 /run/lock")
        if job.preparation:
            self.rocmenv(job.preparation)

    def rocmenv(self, arguments, **how):
        return self.host.run(f"rocmenv {arguments}", **self.how, **how)

    @contextlib.contextmanager
    def running(self):
        script = f"echo $$ >/run/lock/job; exec rocmenv {self.job.command} >/run/lock/said 2>&1"
        with self.host.start(["setsid", "--wait", "sh", "-c", script], stderr=subprocess.DEVNULL, **self.how) as job:
            images.wait_for(self.host, "test -s /run/lock/job")
            yield job

    def wait_for_unpacking(self):
        self.host.run(f"until {UNPACKING}; do kill -0 $(cat /run/lock/job); sleep 0.01; done >/dev/null 2>&1")

    def time_whole_job(self):
        started = time.monotonic()
        self.rocmenv(self.job.command)
        return time.monotonic() - started

    def check_survivors(self):
        assert "rocmenv-crash" not in self.host.read("/run/lock/said")
        self.listed()
        self.rocmenv("history --json")
        self.rocmenv(self.job.bystander)

    def finish(self):
        """A blow may come after the last step. Nothing is left then, and another rollback would undo the run before."""
        if self.job.command.startswith("rollback"):
            runs = json.loads(self.rocmenv("history --json").stdout)["history"]
            if any(run["state"] == "undone" for run in runs):
                return
        done = self.rocmenv(self.job.command, check=False)
        gone = self.job.command.startswith("uninstall") and done.returncode == 2
        assert done.returncode == 0 or gone, done.stdout + done.stderr

    def listed(self):
        return json.loads(self.rocmenv("list --json").stdout)["environments"]

    def outcome(self):
        """What the job leaves. It fails unless apt and every file of ROCm's packages are sound."""
        run = self.host.run
        run("apt-get check")
        self.rocmenv(self.job.bystander)
        recent = "find /var/lib/dpkg/info -name '*.list' -newer /run/user -printf '%f\\n' | sed 's/.list$//'"
        damaged = run(f"dpkg --audit; {recent} | xargs --no-run-if-empty dpkg --verify").stdout
        litter = run("find /etc /opt /usr/lib -name '*.dpkg-new' -o -name '*rocmenv*~'").stdout
        assert (damaged, litter) == ("", "")
        found = {"manual": run("apt-mark showmanual").stdout, "environments": self.listed()}
        if self.job.user == USER:
            found["images"] = images.image_names(self.host)
            found["containers"] = run("podman ps --all --quiet", user=USER).stdout
        return apt_state(self.host) | found
