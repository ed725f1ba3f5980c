"""Debian's real hipcc and CMake on a machine that has other toolchains, through run, the hook and the modulefile.

nvcc and Conda's compilers are stand-ins that fail as the real ones do. With micromamba, --all takes the real Conda too.
"""

import shutil
import subprocess

import pytest

from tests.lab.cache import cached
from tests.lab.journey import ask
from tests.lab.layers import DEBIAN_13_ROCM

WITH_LMOD = DEBIAN_13_ROCM.derive("lmod", "lmod")
TRIPLET = "x86_64-conda-linux-gnu"
NVCC = """#!/bin/sh
[ "$1" = --version ] && exec echo "nvcc: NVIDIA (R) Cuda compiler driver"
echo "nvcc fatal   : Unknown option '--offload-arch=gfx1030'" >&2; exit 1
"""
CONDA_COMPILER = '#!/bin/sh\nexec /usr/bin/g++ --sysroot=/opt/conda/sysroot "$@"\n'
CONDA = f"""export CONDA_PREFIX=/opt/conda PATH=/opt/conda/bin:$PATH CC={TRIPLET}-cc CXX={TRIPLET}-c++ AR={TRIPLET}-ar
export CXXFLAGS='-isystem /opt/conda/include'"""
PROJECT = """cmake_minimum_required(VERSION 3.21)
project(version CXX)
find_package(hip REQUIRED)
add_executable(version version.cpp)
target_link_libraries(version hip::host)
"""
PROGRAM = "#include <hip/hip_runtime_api.h>\nint main() { int version; return hipRuntimeGetVersion(&version) < 0; }\n"
HIPCC = "hipcc -c version.cpp -x c++ -o version.o"
CMAKE = "rm -rf build && cmake -B build && cmake --build build"
PASTS = {
    "nvcc in its usual place": ("true", HIPCC),
    "nvcc on PATH, and the platform set": ("export PATH=/usr/local/cuda/bin:$PATH HIP_PLATFORM=nvidia", HIPCC),
    "another ROCm's headers and clang": ("export CPATH=/opt/other/include HIP_CLANG_PATH=/opt/other/llvm/bin", HIPCC),
    "Conda's compilers": (CONDA, CMAKE),
}
WAYS = {
    "run": 'rocmenv run -- sh -c "{}"',
    "hook": 'eval "$(rocmenv init bash)"; {}',
    "module": "module load rocmenv/gfx1030; {}",
}


def furnish(host):
    # The layer may be older than this checkout's modulefile.
    host.run("rocmenv install --gpu gfx1030 --yes")
    host.write("/usr/local/cuda/bin/nvcc", NVCC, mode=0o755)
    host.write("/opt/other/.info/version", "6.0.0")
    host.write("/opt/other/include/hip/hip_runtime.h", "")
    host.write("/opt/other/include/hip/hip_runtime_api.h", "#error another ROCm\n")
    host.write("/root/CMakeLists.txt", PROJECT)
    host.write("/root/version.cpp", PROGRAM)
    return host


@pytest.fixture(scope="module")
def host(module_lab):
    host = furnish(module_lab(WITH_LMOD))
    for name in ("cc", "c++", f"{TRIPLET}-cc", f"{TRIPLET}-c++"):
        host.write(f"/opt/conda/bin/{name}", CONDA_COMPILER, mode=0o755)
    return host


def in_login(host, script):
    return host.run(["bash", "-lc", script], check=False)


def check_holds(host, past, build):
    # nvcc alone would fail any control, so the others are tried without it.
    control = "" if past == "true" else "export HIP_PLATFORM=amd;"
    assert in_login(host, f"{control} {past}; {build}").returncode != 0
    for way, script in WAYS.items():
        done = in_login(host, f"{past}; {script.format(build)}")
        assert done.returncode == 0, (way, done.stdout, done.stderr)


@pytest.mark.parametrize("name", PASTS)
def test_a_build_that_fails_outside_works_inside(host, name):
    check_holds(host, *PASTS[name])


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("name", "value"), [("CXX", "/usr/local/cuda/bin/nvcc"), ("HIP_CLANG_PATH", "/opt/llvm/bin")])
def test_a_choice_that_cannot_work_is_kept_and_named(host, way, name, value):
    done = in_login(host, f"export {name}={value}; {WAYS[way].format(f'printenv {name}')}")
    assert (done.stdout, done.stderr.count(f"warning: keeping your {name}")) == (f"{value}\n", 1)


def test_the_hook_holds_when_conda_comes_and_goes_later(host):
    prompt = 'eval "$PROMPT_COMMAND"'
    leave = f"unset CONDA_PREFIX CC CXX AR CXXFLAGS; {prompt}"
    done = in_login(host, WAYS["hook"].format(f'{CONDA}; {prompt}; echo "$CXX [$AR]"; {leave}; echo "$CXX [$AR]"'))
    assert done.stdout == "/usr/bin/c++ []\n []\n"


def test_the_doctor_names_it_in_a_rocm_from_elsewhere(host):
    done = host.run("rocmenv doctor --json", env={"ROCMENV_HOME": "/root/no-store"}, check=False)
    assert '"hipcc-for-nvidia"' in done.stdout
    assert "export HIP_PLATFORM=amd" in done.stdout
    assert "hipcc-for-nvidia" not in host.run("rocmenv doctor --json", env={"HIP_PLATFORM": "amd"}, check=False).stdout


def test_a_failed_check_is_not_done_and_ends_with_cause_and_remedy(lab):
    host = furnish(lab(WITH_LMOD))
    host.run("mv /usr/include/c++ /usr/include/gone")
    command = "rocmenv install --gpu gfx1030 --channel distro --kind system --usecase hip --name second --yes"
    said = host.run(command).stderr.splitlines()
    assert "second is installed, but does not work." in said
    assert not [line for line in said if line.startswith(("Done", "next:"))]
    assert any(line.startswith("cause: The compiler finds no C++ headers") for line in said[-3:]), said
    assert said[-1].startswith("hint: ")
    assert host.run(f"{command} --strict", check=False).returncode == 1
    host.run("mv /usr/include/gone /usr/include/c++")
    assert ask(host, *command.split()[1:], "--strict")["cause"] is None
    assert host.run("rocmenv verify second --strict", check=False).returncode == 1


@pytest.mark.exhaustive
@pytest.mark.skipif(not shutil.which("micromamba"), reason="micromamba fetches the real compilers")
def test_the_same_with_the_real_conda(lab):
    def create(directory):
        command = ["micromamba", "create", "-qy", "-p", directory / "files", "-c", "conda-forge"]
        subprocess.run([*command, "cxx-compiler", "gxx_linux-64"], check=True)

    conda = cached("conda-compilers", ("cxx-compiler", "gxx_linux-64"), create) / "files"
    host = furnish(lab(WITH_LMOD, share={"/opt/conda": conda}))
    activate = 'for script in /opt/conda/etc/conda/activate.d/*.sh; do . "$script"; done'
    check_holds(host, f"export CONDA_PREFIX=/opt/conda PATH=/opt/conda/bin:$PATH; {activate}", CMAKE)
