"""Made-up machines with what other installers leave on them, and short ways to ask the doctor."""

import functools
import io
import tempfile

from rocmenv.catalog.diagnosis import load_knowledge
from rocmenv.doctor.diagnose import diagnose
from rocmenv.doctor.findings import Diagnosis
from rocmenv.doctor.log import scan_log
from rocmenv.doctor.repair import plan_repairs
from rocmenv.machine.inspection.read import read_inspected
from rocmenv.machine.locate import open_root
from tests.machines import MachineFiles

AMD = "https://repo.radeon.com"
ADA = {"name": "ada", "uid": 1000}
DRIVER_VERSION = "6.16.6-2255209.24.04"
HALF_CONFIGURED = "install ok half-configured"


class Files(MachineFiles):
    def running(self):
        return (self.path / "proc/sys/kernel/osrelease").read_text().strip()

    def rocm(self, version="6.4.1", targets=None, *, registered=True):
        """AMD's packages without a version in their names, set up as AMD's guide says."""
        prefix = f"/opt/rocm-{version}"
        for name in ("bin/hipcc", "bin/rocminfo", "lib/libamdhip64.so"):
            self.write(f"{prefix}/{name}")
        self.kernel_files(f"{prefix}/lib", targets or self.catalog.releases[version].targets)
        self.write(f"{prefix}/.info/version", f"{version}-83\n").link("/opt/rocm", prefix)
        self.link("/usr/bin/hipcc", f"{prefix}/bin/hipcc")
        for name in ("rocm-core", "hsa-rocr", "rocblas"):
            self.package(name, f"{version}.60401-83~24.04")
        return self.write("/etc/ld.so.conf.d/rocm.conf", "/opt/rocm/lib\n") if registered else self

    def kernel_files(self, directory, targets):
        for target in targets:
            self.write(f"{directory}/rocblas/library/TensileLibrary_lazy_{target}.dat")
        return self

    def torch(self, prefix, version, *, hip=None, cuda=None, targets=()):
        directory = f"{prefix}/lib/python3.12/site-packages/torch"
        text = f"__version__ = {version!r}\ncuda: Optional[str] = {cuda!r}\nhip: Optional[str] = {hip!r}\n"
        self.write(f"{directory}/version.py", text).kernel_files(f"{directory}/lib", targets)
        return self.write(f"{directory}/lib/libhsa-runtime64.so") if hip else self

    def amd_driver(self, built_for=None, **how):
        self.package("amdgpu-dkms", f"1:{DRIVER_VERSION}", **how).package("amdgpu-dkms-firmware", f"1:{DRIVER_VERSION}")
        return self.dkms("amdgpu", DRIVER_VERSION, [self.running()] if built_for is None else built_for)

    def source(self, directory="rocm/apt/6.4.1", suite="noble", *, name="rocm", key="", pinned=True):
        options = f"[arch=amd64 signed-by={key}] " if key else ""
        self.write(f"/etc/apt/sources.list.d/{name}.list", f"# AMD\ndeb {options}{AMD}/{directory} {suite} main\n")
        pin = "Package: *\nPin: release o=repo.radeon.com\nPin-Priority: 600\n"
        return self.write("/etc/apt/preferences.d/rocm-pin-600", pin) if pinned else self

    def shell(self, **variables):
        return self.write("/proc/self/environ", "".join(f"{name}={value}\0" for name, value in variables.items()))

    def bashrc(self, line):
        return self.write("/home/ada/.bashrc", f"# ROCm\nalias ll='ls -l'\n{line}\n")

    def service(self, *lines, member=True):
        self.write("/etc/systemd/system/ollama.service", "\n".join(["[Service]", "User=ollama", *lines, ""]))
        self.write(
            "/etc/passwd", "ollama:x:998:998::/usr/share/ollama:/bin/false\nada:x:1000:1000::/home/ada:/bin/sh\n"
        )
        return self.write("/etc/group", f"video:x:44:\nrender:x:104:ada{',ollama' if member else ''}\n")

    def devices(self, *, accessible=False, group="render", groups=(), session=()):
        device = {"mode": 0o660, "group": group, "gid": 104, "accessible": accessible}
        account = ADA | {"groups": groups, "session_groups": session}
        return self.probed(account=account, devices=dict.fromkeys(["/dev/kfd", "/dev/dri/renderD128"], device))

    def cmdline(self, text):
        return self.write("/proc/cmdline", f"BOOT_IMAGE=/vmlinuz ro {text}\n")

    def inspected(self):
        return read_inspected(self.catalog, open_root(str(self)))

    def findings(self, log=None):
        log_matches = None if log is None else scan(log)
        return diagnose(self.inspected(), self.catalog, load_knowledge(), log_matches)

    def problems(self):
        return {finding.id: finding for finding in self.findings() if finding.severity != "info"}

    def repairs(self, *only, remove=()):
        return plan_repairs(Diagnosis(self.inspected(), self.catalog, load_knowledge().landmarks), only, remove)


def scan(log):
    data = log.encode() if isinstance(log, str) else log
    return scan_log(io.BytesIO(data), "log", load_knowledge().messages.values())


def explain(log):
    """On a machine without a card."""
    catalog, machine = _cardless()
    return diagnose(machine, catalog, load_knowledge(), scan(log))


@functools.cache
def _cardless():
    with tempfile.TemporaryDirectory() as directory:
        files = Files(directory)
        return files.catalog, files.inspected()
