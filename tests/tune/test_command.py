"""`rocmenv tune`, with the real tuner, in a stand-in for ROCm that computes on the CPU and has faults on request."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from rocmenv.cli.app import main
from rocmenv.environments import launch, store
from rocmenv.environments.select import named
from rocmenv.environments.tuning import OVERRIDE_FILE
from tests.environments.world import AWKWARD, cards, install, write
from tests.tune.logs import DGEMM, GEMM_EX, LONG_BF16, POINTERS, SGEMM, STRIDED, STRIDED_EX

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("g++"), reason="the stand-in is built with g++")]

CPU = Path(__file__).with_name("cpu")
# It keeps what it has built, for the other tests.
HIPCC = """#!/bin/sh -e
[ -e "$KEPT" ] || { g++ -I"$CPU" "$@"; cp tuner "$KEPT"; }
cp "$KEPT" tuner
"""
# A process for each line, which empties the log first, as rocBLAS does.
LOG = 'for line; do printf "%s\\n" "$line" >"$ROCBLAS_LOG_BENCH_PATH"; done'
FAULTS = ("one-off", "short", "mirror", "idle", "overrun", "vandal")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    directory = tmp_path_factory.mktemp("rocblas")
    for name, flags in {"new": [], "old": ["-DOLD"]}.items():
        command = ["g++", "-std=c++17", "-shared", "-fPIC", f"-I{CPU}", *flags, CPU / "rocblas.cpp"]
        subprocess.run([*command, "-o", directory / name], check=True)
    return directory


@pytest.fixture(autouse=True)
def prefix(built, tmp_path, monkeypatch):
    prefix = tmp_path / "a rocm's tree"
    write(prefix / "bin/hipcc", HIPCC).chmod(0o755)
    write(prefix / "lib/rocblas/library/TensileLibrary_lazy_gfx1030.dat", "kernels")
    shutil.copy(built / "new", prefix / "lib/librocblas.so")
    install("gpu", prefix=prefix, default=True)
    for name, value in {"CPU": CPU, "KEPT": built / "tuner", "KERNELS": "right:2000 right:1000"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(launch, "read_cards", lambda: cards(100300))
    monkeypatch.chdir(tmp_path)
    return prefix


@pytest.fixture
def tune(capfd, monkeypatch):
    def run(*lines, kernels=None, options=("--yes",), script=LOG, status=0):
        if kernels:
            monkeypatch.setenv("KERNELS", kernels)
        command = ["--", "sh", "-c", script, "sh", *lines] if lines else []
        exited = main(["tune", "--json", *options, *command])
        printed = capfd.readouterr()
        assert exited == status, printed
        return json.loads(printed.out) | {"said": printed.err}

    return run


def in_use(*gpus):
    """The indexes in the override file that `run` would give a program."""
    path = launch.command_for(named("gpu"), ["true"], os.environ, gpus)[1].get(OVERRIDE_FILE)
    return [int(line.rpartition(",")[2]) for line in Path(path).read_text().splitlines()] if path else None


def test_the_fastest_right_kernel_is_kept_and_each_faulty_one_costs_only_itself(tune):
    faulty = [f"{fault}:500" for fault in (*FAULTS, "crash", "crash-later", "refuse", "hang")]
    answer = tune(SGEMM, kernels=" ".join(["right:4000", *faulty, "right:1000", "right:2000"]))
    [result] = answer["products"]
    assert result["candidates"] == {
        "right": [1, 12, 13],
        "wrong": [2, 3, 4, 5, 6, 7],
        "failed": [8, 9, 10],
        "hung": [11],
    }
    assert (result["status"], result["seconds_before"], result["seconds_after"]) == ("faster", 0.004, 0.001)
    assert (answer["changed"], in_use()) == (True, [12])


@pytest.mark.parametrize(
    "line",
    [
        DGEMM,
        GEMM_EX,
        STRIDED,
        STRIDED_EX,
        STRIDED.replace("f32_r", "f16_r") + " --atomics_not_allowed",
        # Long enough for plain inputs to give sums that 16 bits cannot hold.
        SGEMM.replace("f32_r", "f16_r").replace(" 9 ", " 40000 ").replace("-n 7", "-n 1"),
        LONG_BF16,
    ],
    ids=["dgemm", "gemm_ex", "strided", "strided_ex", "strided hgemm", "long hgemm", "long bf16"],
)
def test_every_function_type_and_layout_is_checked_exactly(tune, line):
    [result] = tune(line, kernels="right:9000 one-off:6000 overrun:6000 right:7000")["products"]
    assert (result["candidates"], result["index"]) == ({"right": [1, 4], "wrong": [2, 3]}, 4)


def test_too_small_a_gain_stores_nothing_and_few_kernels_point_to_vulkan(tune):
    answer = tune(SGEMM, kernels="right:1000 right:990")
    assert (answer["products"][0]["status"], answer["changed"], in_use()) == ("unchanged", False, None)
    assert "little to choose from" in answer["said"]
    assert "Vulkan" not in tune(SGEMM, kernels="right:9000 " * 200)["said"]


@pytest.mark.parametrize(
    ("fault", "words"), [("one-off", "gives wrong numbers"), ("crash", "fails"), ("hang", "hangs")]
)
def test_a_faulty_own_choice_is_replaced_whatever_the_speed(tune, fault, words):
    answer = tune(SGEMM, kernels=f"{fault}:100 right:90000")
    assert (answer["products"][0]["status"], in_use()) == ("corrected", [2])
    assert f"rocBLAS's own kernel {words}; a right one replaces it" in answer["said"]


@pytest.mark.parametrize(("own", "outcome", "status"), [("right", "unchanged", 0), ("idle", "wrong", 1)])
def test_a_choice_that_rocblas_ignores_is_dropped(tune, monkeypatch, own, outcome, status):
    monkeypatch.setenv("IGNORE_OVERRIDES", "1")
    answer = tune(SGEMM, kernels=f"{own}:2000 right:1000", status=status)
    assert (answer["products"][0]["status"], in_use()) == (outcome, None)
    assert "kernel 2 was dropped: rocBLAS did not run it" in answer["said"]


def test_a_failure_that_is_no_kernels_keeps_the_earlier_choice(tune, monkeypatch):
    tune(SGEMM)
    monkeypatch.setenv("NO_HANDLE", "1")
    [result] = tune(SGEMM, status=1)["products"]
    assert (result["status"], "rocblas_create_handle returned 6" in result["note"], in_use()) == ("failed", True, [2])


def test_runs_merge_and_each_measures_against_rocblas_alone(tune):
    tune(SGEMM)
    tune(DGEMM, kernels="right:2000 right:3000 right:1000")
    assert in_use() == [2, 3]
    again = tune(DGEMM)
    assert (again["products"][0]["seconds_before"], again["changed"]) == (0.002, False)
    assert (tune(SGEMM, kernels="right:1000 right:2000 right:2000")["changed"], in_use()) == (True, [3])


def test_choices_for_an_earlier_rocblas_are_not_merged(tune, prefix):
    tune(SGEMM)
    os.utime(prefix / "lib/rocblas/library/TensileLibrary_lazy_gfx1030.dat", (1, 1))
    assert in_use() is None
    tune(DGEMM)
    assert in_use() == [2]


def test_the_limit_takes_the_most_used_and_the_rest_is_named(tune):
    answer = tune(SGEMM, POINTERS, DGEMM, DGEMM, options=["--yes", "--limit", "1"])
    assert [(each["product"]["input_type"], each["calls"]) for each in answer["products"]] == [("f64_r", 2)]
    assert (answer["over_limit"], answer["untunable"]) == (1, {"gemm_batched_ex on arrays of pointers": 1})


def test_the_table_is_on_stdout_and_the_commands_words_stay_text_on_stderr(capfd):
    assert main(["tune", "--yes", "sh", "-c", f'printf "<%s>" "$0"; {LOG}', AWKWARD, SGEMM]) == 0
    printed = capfd.readouterr()
    assert " ".join(printed.out.split()).endswith("RESULT sgemm NN 12x7x9 1 2 2 ms 1 ms 2.00 times as fast")
    assert f"<{AWKWARD}>" in printed.err


def test_ctrl_c_ends_the_command_and_the_tuning_goes_on(tune):
    assert tune(SGEMM, script=f"{LOG}; kill -INT $PPID; exit 1")["changed"]


def test_a_dry_run_and_a_refusal_to_ask_run_nothing(tune):
    assert not tune(SGEMM, script="touch ran", options=["--dry-run"])["applied"]
    assert tune(SGEMM, script="touch ran", options=[], status=3)["error"]["code"] == "not-confirmed"
    assert not os.path.exists("ran")
    assert not os.path.exists(os.path.join(store.store_directory(store.scopes()[0]), "tuning"))


def test_reset_removes_the_choices_also_of_an_environment_that_is_gone(tune):
    tune(SGEMM)
    assert (tune(options=["--reset", "--dry-run"])["changed"], in_use()) == (False, [2])
    os.unlink(os.path.join(store.records_directory("machine"), "gpu.json"))
    assert tune(options=["--reset", "--yes", "--env", "gpu"])["changed"]
    assert not os.path.exists(os.path.dirname(store.tuning_file("gpu")))


def test_damaged_choices_stop_it_before_the_command_and_reset_mends_them(tune):
    write(store.tuning_file("gpu"), "{")
    assert tune(SGEMM, script="touch ran", status=1)["error"]["hint"] == "rocmenv tune --env gpu --reset"
    assert not os.path.exists("ran")
    assert tune(options=["--reset", "--yes"])["changed"]
    assert "Nothing to do." in tune(options=["--reset"])["said"]


@pytest.mark.parametrize(
    ("script", "status", "code"),
    [
        (f"{LOG}; exit 4", 1, "command-failed"),
        ("kill -SEGV $$", 1, "command-failed"),
        ("exec no-such-program", 2, "bad-command"),
        ("true", 1, "no-products"),
    ],
)
def test_a_command_that_gives_nothing_to_tune_is_an_error(tune, script, status, code):
    error = tune(SGEMM, script=script, status=status)["error"]
    assert (error["code"], bool(error["hint"]), in_use()) == (code, True, None)


@pytest.mark.parametrize(
    "options", [[], ["--reset", "true"], ["--reset", "--gpu", "0"], ["--fast", "true"], ["--limit=0"]]
)
def test_bad_usage(tune, options):
    assert tune(options=options, status=2)["error"]["code"] == "usage"


def test_a_command_with_a_rocblas_of_its_own_is_refused(tune, prefix, built):
    shutil.copy(built / "old", "librocblas.so.4")
    assert (
        tune(SGEMM, script=f"LD_PRELOAD=$PWD/librocblas.so.4 env true; {LOG}", status=3)["error"]["code"]
        == "other-rocblas"
    )
    assert tune(SGEMM, script=f"LD_PRELOAD=librocblas.so env true; {LOG}")["changed"]


def test_a_rocblas_that_reads_no_override_file_is_refused(tune, prefix, built):
    shutil.copy(built / "old", prefix / "lib/librocblas.so")
    error = tune(SGEMM, status=3)["error"]
    assert ("cannot be told which kernel" in error["message"], "Vulkan" in error["hint"]) == (True, True)


@pytest.mark.parametrize(
    ("hipcc", "words"),
    [
        ("exit 127", "no compiler"),
        ("echo \"fatal error: 'rocblas/rocblas.h' file not found\" >&2; exit 1", "no rocBLAS"),
    ],
)
def test_an_environment_that_cannot_build_the_tuner_is_refused(tune, prefix, hipcc, words):
    write(prefix / "bin/hipcc", f"#!/bin/sh\n{hipcc}\n")
    assert words in tune(SGEMM, status=3)["error"]["message"]


def test_it_takes_one_model_of_card(tune, monkeypatch, prefix):
    monkeypatch.setattr(launch, "read_cards", list)
    assert tune(SGEMM, status=3)["error"]["code"] == "no-card"
    install("gpu", prefix=prefix, targets=("gfx1030", "gfx1100"))
    monkeypatch.setattr(launch, "read_cards", lambda: cards(100300, 110000))
    assert tune(SGEMM, status=2)["error"]["code"] == "several-gpus"
    answer = tune(SGEMM, script=f'[ "$ROCR_VISIBLE_DEVICES" = 1 ] && {LOG}', options=["--yes", "--gpu", "gfx1100"])
    assert "give --gpu to `run`" in answer["said"]
    assert (in_use("1"), in_use("0"), in_use()) == ([2], None, None)
