"""The whole ladder, with the real probes, in a stand-in for ROCm that computes on the CPU and has faults on request."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import msgspec
import pytest

from rocmenv.cli.commands.verify import after_install
from rocmenv.environments import launch
from rocmenv.environments.gpus import VisibleCard
from rocmenv.formats.record import Environment
from rocmenv.verify import subject
from rocmenv.verify.files import LocalFiles
from rocmenv.verify.gpu_code import read_code_sets
from rocmenv.verify.ladder import climb
from rocmenv.verify.results import Rung, overall, reached, summary
from rocmenv.verify.session import enter
from tests.machines import MachineFiles, shipped_catalog
from tests.verify.binaries import bundle, compressed, library, padded

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("gcc"), reason="the stand-in is built with gcc")]

CPU = Path(__file__).with_name("cpu")
KFD_VERSIONS = {"gfx1030": 100300, "gfx1031": 100301, "gfx1100": 110000, "gfx1201": 120001}
# It knows every target but gfx1201, gives GPU code only to a source with a kernel, and keeps what it has built.
HIPCC = """#!/bin/sh -e
root=${0%/bin/*}
case "$*" in *gfx1201*) echo "clang: error: invalid target ID 'gfx1201'" >&2; exit 1 ;; esac
while [ "${1#--offload-arch=}" != "$1" ]; do shift; done
for output; do :; done
kept=$root/${1##*/}.built
if grep -q __global__ "$1"; then set -- "$@" -x none "$root/code.s"; fi
[ -e "$kept" ] || { gcc -O3 -I"$CPU" -L"$root/lib" -x c "$@" -lamdhip64; cp "$output" "$kept"; }
cp "$kept" "$output"
"""
AGENT = """*******
Agent {number}
*******
  Name:                    {target}
  Device Type:             GPU
  BDFID:                   {location}
  ISA Info:
    ISA 1
      Name:                    amdgcn-amd-amdhsa--{target}
"""


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    root = tmp_path_factory.mktemp("rocm")
    (root / "lib/rocblas/library").mkdir(parents=True)
    (root / "bin").mkdir()
    (root / "code").write_bytes(padded(bundle("gfx1030", "gfx1100")))
    (root / "code.s").write_text(f'.section .note.GNU-stack\n.section .hip_fatbin,"a"\n.incbin "{root}/code"\n')
    for name, inputs in {
        "libhsa-runtime64.so.1": ["-xc", "/dev/null"],
        "libamdhip64.so.6": [CPU / "hip.c", "-lhsa-runtime64"],
        "librocblas.so.4": [CPU / "rocblas.c", root / "code.s", "-lamdhip64"],
    }.items():
        flags = ["-O3", "-shared", "-fPIC", f"-I{CPU}", f"-L{root}/lib", f"-Wl,-soname,{name},--no-as-needed"]
        subprocess.run(["gcc", *flags, *inputs, "-o", root / "lib" / name], check=True)
        (root / "lib" / name[:-2]).symlink_to(name)
    for name in ("Kernels.so-000-gfx1030.hsaco", "Kernels.so-000-gfx1100.hsaco", "TensileLibrary.dat"):
        (root / "lib/rocblas/library" / name).touch()
    for name, script in {"hipcc": HIPCC, "rocminfo": '#!/bin/sh\necho "$AGENTS"'}.items():
        (root / "bin" / name).write_text(script)
        (root / "bin" / name).chmod(0o755)
    return root


class Bench:
    def __init__(self, tree, directory, monkeypatch):
        self.directory, self._monkeypatch = directory, monkeypatch
        self.tree = shutil.copytree(tree, directory / "a rocm's $tree", symlinks=True)
        self.machine = MachineFiles(directory / "machine").read()
        # What the compiler builds is kept for the other tests.
        (self.tree / "bin/hipcc").write_text(HIPCC.replace("$root/${1", f"{tree}/${{1"))
        monkeypatch.setenv("CPU", str(CPU))
        monkeypatch.setattr(subject.Subject, "closed_devices", lambda *_: [])
        self.plug()

    def plug(self, *targets, seen_as=None):
        cards = [
            VisibleCard(index, {"gfx_target_version": KFD_VERSIONS[target], "location_id": 3 + index << 8})
            for index, target in enumerate(targets)
        ]
        for module in (subject, launch):
            self._monkeypatch.setattr(module, "read_cards", lambda: cards)
        agents = (
            AGENT.format(number=n + 2, target=seen_as or each, location=3 + n << 8) for n, each in enumerate(targets)
        )
        self._monkeypatch.setenv("AGENTS", "".join(agents))

    def drop_rocblas(self):
        """Programs still find it, but no new one is built with it."""
        (self.tree / "lib/librocblas.so").unlink()

    def environment(self, *targets, **fields):
        usual = {"name": "mine", "scope": "user", "kind": "system", "channel": "amd", "release": "6.4.4"}
        usual |= {"rocm": "6.4.4", "usecase": "math", "evidence": "shipped", "prefix": str(self.tree), "packages": ()}
        return Environment(**usual | {"targets": targets, "build_targets": targets} | fields)

    def climb(self, environment=None, environ=(), **options):
        environment = environment or self.environment("gfx1030")
        self.rungs = climb(environment, self.machine, shipped_catalog(), os.environ | dict(environ), **options)
        found = {}
        for rung in self.rungs:
            found[rung.id] = f"{found.get(rung.id, '')} {rung.status}".strip()
        return list(found.values())

    def said(self, name):
        return " | ".join(rung.message for rung in self.rungs if rung.id == name)


@pytest.fixture
def bench(tree, tmp_path, monkeypatch):
    return Bench(tree, tmp_path, monkeypatch)


def test_right_numbers_pass_every_rung(bench):
    bench.plug("gfx1030")
    assert bench.climb() == ["passed"] * 6
    assert (overall(bench.rungs), reached(bench.rungs)) == ("passed", "products")
    assert "2097280 values" in bench.said("products")


def test_with_no_card_the_last_rungs_are_not_run(bench):
    assert bench.climb() == ["passed"] * 3 + ["not-run"] * 3
    assert (overall(bench.rungs), reached(bench.rungs)) == ("incomplete", "compiler")
    assert overall([*bench.rungs, Rung("hipify", "passed", "")]) == "incomplete"


@pytest.mark.parametrize(
    ("fault", "kernel", "said"),
    [
        ("tiny", "passed", "reported success: 1 of 64 values at size 8 (sgemm)"),
        ("wide", "passed", "reported success: 1 of 1048576 values at size 1024 (sgemm)"),
        ("double", "passed", "reported success: 1 of 1048576 values at size 1024 (dgemm)"),
        ("idle", "failed", "64 of 64 values at size 8 (dgemm), 1048576 of 1048576 values at size 1024 (sgemm)"),
        ("abort", "failed", "died of SIGABRT"),
        ("silent", "failed", "ended before size 8 (sgemm) was compared"),
    ],
)
def test_a_fault_fails_although_no_call_does(bench, fault, kernel, said):
    bench.plug("gfx1030")
    assert bench.climb(environ={"FAULT": f"{fault} 0"}) == ["passed"] * 4 + [kernel, "failed"]
    assert said in bench.said("products")


def test_a_failing_call_is_named(bench):
    bench.plug("gfx1030")
    bench.drop_rocblas()
    assert bench.climb(bench.environment("gfx1030", usecase="hip"), {"FAULT": "error 0"})[4:] == ["failed", "not-run"]
    assert "hipGetLastError: hipErrorUnknown" in bench.said("kernel")
    assert bench.said("products") == "mine has no librocblas to build with"


def test_a_card_that_hangs_times_out_and_the_next_is_still_tried(bench):
    bench.plug("gfx1030", "gfx1100")
    bench.drop_rocblas()
    environment = bench.environment("gfx1030", "gfx1100", usecase="hip")
    assert bench.climb(environment)[4] == "passed passed"
    assert bench.climb(environment, {"FAULT": "hang 0"}, seconds=3)[4] == "failed passed"
    assert "did not finish in 3 s" in bench.said("kernel")


def test_a_card_that_nothing_is_built_for_does_not_keep_the_other_from_being_tried(bench):
    bench.plug("gfx1201", "gfx1030")
    bench.drop_rocblas()
    both = "failed passed"
    statuses = bench.climb(bench.environment(external=True, usecase="hip"))
    assert statuses[:5] == ["passed", both, both, "passed passed", "not-run passed"]
    assert "invalid target ID 'gfx1201'" in bench.said("compiler")


def test_a_card_of_another_environment_is_passed_over_unless_it_is_the_only_one(bench):
    runtime = bench.environment("gfx1030", usecase="runtime")
    bench.plug("gfx1030", "gfx1100")
    assert bench.climb(runtime)[2:5] == ["not-run", "passed not-run", "not-run not-run"]
    assert bench.said("compiler") == "the runtime set has no compiler"
    assert bench.climb(runtime, {"HIP_VISIBLE_DEVICES": "-1"})[3] == "failed failed"
    assert "hidden by HIP_VISIBLE_DEVICES" in bench.said("runtime")
    bench.plug("gfx1100")
    assert bench.climb(runtime)[3] == "failed"
    assert "made for gfx1030" in bench.said("runtime")


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({}, "failed"),
        ({"variables": {"HSA_OVERRIDE_GFX_VERSION": "10.3.0"}}, "passed"),
        ({"release": "trixie", "rocm": "5.7.1"}, "passed"),
    ],
)
def test_a_siblings_code_counts_only_with_an_override_or_the_runtimes_fallback(bench, fields, status):
    assert bench.climb(bench.environment("gfx1031", usecase="runtime", **fields))[1] == status


def test_a_library_from_elsewhere_fails_the_first_rung(bench):
    other = bench.directory / "other"
    other.mkdir()
    shutil.copy(bench.tree / "lib/libhsa-runtime64.so.1", other)
    environment = bench.environment("gfx1030", usecase="runtime", variables={"LD_LIBRARY_PATH": str(other)})
    assert bench.climb(environment)[0] == "failed"
    assert bench.said("libraries").startswith(f"{other}/libhsa-runtime64.so.1 is loaded, which is not")
    assert reached(bench.rungs) is None


def test_a_missing_or_broken_library_is_named(bench):
    runtime = bench.environment("gfx1030", usecase="runtime")
    (bench.tree / "lib/librocblas.so.4").write_bytes(b"\x7fELF")
    assert bench.climb(runtime)[0] == "failed"
    assert "librocblas.so.4" in bench.said("libraries")
    (bench.tree / "lib/libhsa-runtime64.so.1").unlink()
    bench.climb(runtime)
    assert "libamdhip64.so.6 needs libhsa-runtime64.so.1, which is not found" in bench.rungs[0].evidence


def test_a_compiler_that_builds_nothing_fails(bench):
    (bench.tree / "bin/hipcc").write_text("#!/bin/sh\necho done")
    assert bench.climb()[2] == "failed"
    assert "reported success, but built no code for gfx1030" in bench.said("compiler")


def test_a_runtime_that_exits_0_without_the_card_fails(bench):
    bench.plug("gfx1030")
    assert bench.climb(environ={"AGENTS": "\x1b[31mhsa api call failure\x1b[0m"})[3:] == [
        "failed",
        "not-run",
        "not-run",
    ]
    assert bench.said("runtime") == "rocminfo does not list it: hsa api call failure"


def test_a_card_without_its_driver_fails_or_waits_for_the_reboot(bench):
    bench.machine = MachineFiles(bench.directory / "unbound").card("gfx1030", driver=None).read()
    assert bench.climb()[3:] == ["failed", "not-run", "not-run"]
    assert bench.climb(reboot=True)[3:] == ["pending"] * 3


def test_closed_devices_fail_or_wait_for_the_login(bench, monkeypatch):
    bench.plug("gfx1030")
    monkeypatch.setattr(subject.Subject, "closed_devices", lambda *_: ["/dev/kfd"])
    assert bench.climb(environ={"AGENTS": ""})[3] == "failed"
    assert bench.said("runtime") == "you may not open /dev/kfd"
    assert bench.climb(environ={"AGENTS": ""}, relogin=True)[3:] == ["pending"] * 3


def test_an_environment_that_cannot_be_entered_fails_the_first_rung(bench):
    gone = msgspec.structs.replace(bench.environment("gfx1030"), prefix="/opt/gone")
    assert bench.climb(gone) == ["failed"] + ["not-run"] * 5
    assert "/opt/gone is missing" in bench.said("libraries")


def test_an_install_ends_with_what_was_proved_what_failed_and_what_is_left(bench):
    bench.plug("gfx1030")
    rungs = after_install(bench.environment("gfx1030"), bench.machine, reboot=True, relogin=False)
    assert summary("mine", rungs) == [
        ("", "Proved for mine: libraries, code, compiler."),
        ("", "Pending: runtime, kernel, products (waits for the reboot)."),
    ]
    bench.plug()
    rungs = after_install(bench.environment("gfx1031", usecase="runtime"), bench.machine, reboot=False, relogin=False)
    proved, (_, left), (label, failed) = summary("mine", rungs)
    assert proved == ("", "Proved for mine: libraries.")
    assert label == "warning"
    assert failed.startswith("mine failed verification at code: no code for gfx1031 in librocblas")
    assert "Not run: runtime (there is no AMD card here)." in left


def test_files_read_through_the_shell_are_what_they_are_outside(bench):
    """That is how a container's are read."""
    path = bench.tree / "lib/librocblas.so.4"
    noise = random.Random(0).randbytes(300_000)
    path.write_bytes(library(bundle("gfx1030", payload=noise), compressed(bundle("gfx803", payload=noise))))
    with enter(msgspec.to_builtins(bench.environment()), os.environ, 60, print) as session:
        inside = read_code_sets(str(path), session, {})
    assert inside == read_code_sets(str(path), LocalFiles(), {})
    assert [code_set.bundles for code_set in inside] == [[{"gfx1030"}, {"gfx803"}], [{"gfx1030", "gfx1100"}]]
