"""An environment holds against the machine's other toolchains, and keeps what the user chose on purpose."""

import json
import os

import pytest

from rocmenv.environments import launch
from rocmenv.environments.activate import Activation, deactivated
from tests.checkouts import CHECKOUT
from tests.environments.world import install, record, write, write_tree

DEBIAN = record("debian", "/usr", variables={"HIPCXX": "/usr/bin/clang++-17"})
BOX = record("box", "/usr", kind="container")
TRIPLET = "x86_64-conda-linux-gnu"


def activate(environment, environ):
    activation = Activation(environment, environ, [])
    return activation.environ(), activation.warnings


@pytest.fixture
def conda(tmp_path):
    """What activating conda-forge's cxx-compiler sets, over the user's own CFLAGS."""
    top = tmp_path / "conda"
    for name in ("cc", "c++"):
        write(top / f"bin/{TRIPLET}-{name}", "")
        (top / "bin" / name).symlink_to(f"{TRIPLET}-{name}")
    return {
        "CONDA_PREFIX": str(top),
        "PATH": f"{top}/bin:/usr/bin",
        **{name: f"{TRIPLET}-{program}" for name, program in (("CC", "cc"), ("CXX", "c++"), ("AR", "ar"))},
        "CFLAGS": f"-march=nocona -isystem {top}/include -g",
        "CONDA_BACKUP_CFLAGS": "-g",
        "LDFLAGS": f"-Wl,-rpath,{top}/lib",
        "CMAKE_PREFIX_PATH": f"{top}:{top}/{TRIPLET}/sysroot/usr",
    }


@pytest.fixture
def inside(monkeypatch):
    """The variables that a command in BOX gets, and the warnings."""
    monkeypatch.setattr("rocmenv.environments.container.command.wrap", lambda *arguments: arguments)

    def run(program, environ):
        warnings = []
        (_, _, own, *_), passed = launch.command_for(BOX, [program], environ, warn=warnings.append)
        return passed | own, warnings

    return run


@pytest.mark.parametrize("name", ["packages", "wheels"])
def test_a_record_of_the_first_format_builds_for_amd(name, tmp_path):
    stored = json.loads((CHECKOUT / f"tests/formats/1/machine/environments/{name}.json").read_text())
    assert activate(stored | {"prefix": str(tmp_path), "variables": {}}, {})[0]["HIP_PLATFORM"] == "amd"


def test_an_inherited_back_end_gives_way_with_one_warning_each_and_comes_back():
    before = {"HIP_PLATFORM": "nvidia", "HIP_COMPILER": "nvcc"}
    active, warnings = activate(DEBIAN, before)
    assert (active["HIP_PLATFORM"], active.get("HIP_COMPILER")) == ("amd", None)
    assert [warning.split()[1] for warning in warnings] == ["HIP_PLATFORM='nvidia',", "HIP_COMPILER='nvcc',"]
    assert activate(DEBIAN, active) == (active, [])
    assert deactivated(active) == before


def test_a_back_end_chosen_inside_is_kept_with_a_warning(inside):
    chosen = activate(DEBIAN, {})[0] | {"HIP_PLATFORM": "nvidia"}
    for variables, warnings in (activate(DEBIAN, activate(DEBIAN, chosen)[0]), inside("hipcc", chosen)):
        assert variables["HIP_PLATFORM"] == "nvidia"
        assert ["does not build for AMD" in warning for warning in warnings] == [True]
    assert inside("hipcc", {"HIP_PLATFORM": "nvidia"})[0]["HIP_PLATFORM"] == "amd"


def test_a_hip_compiler_is_replaced_if_inherited_and_kept_if_chosen_inside(tmp_path):
    mine = {"HIPCXX": str(write(tmp_path / "llvm/clang++", ""))}
    active, _ = activate(DEBIAN, mine)
    assert active["HIPCXX"] == "/usr/bin/clang++-17"
    assert activate(DEBIAN, active | mine)[0]["HIPCXX"] == mine["HIPCXX"]
    loaded_module = {"ROCMENV_ACTIVE": "debian", "HIPCXX": "/usr/bin/clang++-17"}
    assert activate(install("amd"), loaded_module)[0]["HIPCXX"].endswith("amd/llvm/bin/clang++")


def test_condas_compilers_step_aside_and_come_back(conda):
    active, warnings = activate(DEBIAN, conda)
    assert (active["CC"], active["CXX"], active["CFLAGS"]) == ("/usr/bin/cc", "/usr/bin/c++", "-g")
    assert (active["PATH"], active["CMAKE_PREFIX_PATH"]) == (conda["PATH"], conda["CONDA_PREFIX"])
    assert (active.keys() & {"AR", "LDFLAGS"}, warnings) == (set(), [])
    assert deactivated(active) == conda


def test_condas_values_do_not_come_back_once_conda_was_left(conda):
    active, _ = activate(DEBIAN, conda)
    left = {name: value for name, value in active.items() if name not in ("CONDA_PREFIX", "CC", "CXX")}
    del left["CMAKE_PREFIX_PATH"]
    restored = deactivated(left | {"PATH": "/usr/bin"})
    assert not [value for value in restored.values() if "conda" in value]


def test_condas_compilers_stay_out_of_a_container(conda, inside):
    variables, warnings = inside("cmake", conda)
    assert (variables.keys() & {"AR", "LDFLAGS"}, variables["CFLAGS"], warnings) == (set(), "-g", [])


def test_a_workload_without_rocm_leaves_conda_alone(conda):
    active, _ = activate(record("vulkan", ""), conda | {"HIP_PLATFORM": "nvidia"})
    assert (active["CXX"], active["HIP_PLATFORM"]) == (conda["CXX"], "nvidia")


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("CXX", "sh", None),
        ("CC", "env sh -O2", None),
        ("CXX", "{top}/bin/nvcc", "NVIDIA cards only"),
        ("CXX", "g++-0", "no such program"),
        ("CXX", "{top}/bin/c++", "Conda's compilers"),
        ("HIP_CLANG_PATH", "/opt/llvm-0/bin", "finds no clang++-17"),
    ],
)
def test_the_users_own_compiler_is_kept_and_judged(conda, name, value, reason):
    write(f"{conda['CONDA_PREFIX']}/bin/nvcc", "")
    value = value.format(top=conda["CONDA_PREFIX"])
    active, warnings = activate(DEBIAN, conda | {name: value, "CC": value if name == "CC" else "sh"})
    assert active[name] == value
    assert [reason in warning for warning in warnings] == ([True] if reason else [])


def test_a_container_says_which_choice_stays_outside(inside):
    assert ["env CXX=clang++ COMMAND" in each for each in inside("cmake", {"CXX": "clang++"})[1]] == [True]
    assert inside("rocminfo", {"CXX": "clang++"})[1] == []


@pytest.mark.parametrize("name", ["CPATH", "CPLUS_INCLUDE_PATH"])
def test_headers_that_would_hide_rocms_are_left_out(name, tmp_path):
    write(tmp_path / "cuda/thrust/version.h", "")
    other, own = (write_tree(tmp_path / each, each) for each in ("other", "own"))
    for tree in (other, own):
        write(tree / "include/hip/hip_runtime.h", "")
    before = {name: os.pathsep.join(map(str, [tmp_path / "cuda", "/mine", other / "include", own / "include"]))}
    active, _ = activate(record("own", own), before)
    assert active[name] == f"/mine:{own}/include"
    assert deactivated(active | {name: f"{active[name]}:/new"}) == {name: f"{before[name]}:/new"}


def test_condas_own_rocm_does_not_hide_the_distributions(conda):
    top = conda["CONDA_PREFIX"]
    write(f"{top}/lib/cmake/hip/hip-config.cmake", "")
    write(f"{top}/lib/libamdhip64.so", "")
    active, _ = activate(DEBIAN, conda | {"LD_LIBRARY_PATH": f"{top}/lib", "HIP_CLANG_PATH": f"{top}/bin"})
    assert not active.keys() & {"CMAKE_PREFIX_PATH", "LD_LIBRARY_PATH", "HIP_CLANG_PATH"}
