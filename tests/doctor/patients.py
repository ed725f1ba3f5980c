"""Made-up machines with what other installers leave on them, and short ways to ask the doctor."""

import functools
import io
import tempfile

from rocmenv.catalog.diagnosis import load_knowledge
from rocmenv.doctor.diagnose import diagnose
from rocmenv.doctor.findings import Diagnosis
from rocmenv.doctor.log import python_prefixes, scan_log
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

    def core(self, series, targets=("gfx1100",)):
        """AMD's Core SDK, without the links in /opt/rocm."""
        prefix = f"/opt/rocm/core-{series}"
        for name in ("bin/hipcc", "bin/rocminfo", "lib/libamdhip64.so.7", "lib/libhsa-runtime64.so.1"):
            self.write(f"{prefix}/{name}")
        for target in targets:
            self.write(f"{prefix}/.kpack/blas_lib_{target}.kpack")
        return self.write(f"{prefix}/.info/version", f"{series}.0\n")

    def distribution_rocm(self, version):
        major, minor, _ = version.split(".")
        self.write("/usr/bin/hipcc").write(f"/usr/lib/x86_64-linux-gnu/libamdhip64.so.{major}")
        macros = f"#define HIP_VERSION_MAJOR {major}\n#define HIP_VERSION_MINOR {minor}\n"
        self.package("hipcc", f"{version}-3").package(f"libamdhip64-{major}", f"{version}-3")
        return self.write("/usr/include/hip/hip_version.h", macros)

    def ollama(self, *lines, targets=None):
        """As its install script leaves it, with these lines added to its unit."""
        self.kernel_files("/usr/local/lib/ollama/rocm", targets or self.catalog.releases["7.2.1"].targets)
        return self.write("/usr/local/bin/ollama").service(*lines)

    def guest(self):
        return self.write("/sys/class/dmi/id/sys_vendor", "QEMU\n")

    def wheel(self, prefix, name, version, *files, python="3.12"):
        site = f"{prefix}/lib/python{python}/site-packages"
        for path in (f"{name.replace('-', '_')}-{version}.dist-info/METADATA", *files):
            self.write(f"{site}/{path}")
        return self

    def torch(self, prefix, version, *, hip=None, cuda=None, targets=(), python="3.12"):
        directory = f"{prefix}/lib/python{python}/site-packages/torch"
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

    def inspected(self, pythons=()):
        return read_inspected(self.catalog, open_root(str(self)), pythons)

    def findings(self, log=None):
        log_matches = None if log is None else scan(log)
        return diagnose(self.inspected(python_prefixes(log_matches or ())), self.catalog, load_knowledge(), log_matches)

    def problems(self):
        return {finding.id: finding for finding in self.findings() if finding.severity != "info"}

    def repairs(self, *only, remove=()):
        return plan_repairs(Diagnosis(self.inspected(), self.catalog, load_knowledge()), only, remove)


def scan(log):
    data = log.encode() if isinstance(log, str) else log
    return scan_log(io.BytesIO(data), "log", load_knowledge())


def explain(log):
    """On a machine without a card."""
    catalog, machine = _cardless()
    return diagnose(machine, catalog, load_knowledge(), scan(log))


@functools.cache
def _cardless():
    with tempfile.TemporaryDirectory() as directory:
        files = Files(directory)
        return files.catalog, files.inspected()
