"""`rocmenv bench` with Debian's llama.cpp on lavapipe, and with rocBLAS on a card that computes nothing."""

import json
import statistics

import pytest

from tests.lab.layers import DEBIAN_13_ROCM
from tests.lab.simulated.cards import plug
from tests.lab.tiny_model import tiny_model
from tests.lab.workloads import FORKY_LLAMA, IDLE_CARD, LAVAPIPE

MODEL = "/root/my models/tiny.gguf"


@pytest.fixture(scope="module")
def host(module_lab):
    host = module_lab(FORKY_LLAMA)
    host.path(MODEL).parent.mkdir()
    host.path(MODEL).write_bytes(tiny_model())
    return host


def bench(host, *options, **how):
    done = host.run(["rocmenv", "bench", *options, "--repetitions", "2", "--json"], check=False, **how)
    return done.returncode, json.loads(done.stdout)["results"]


def test_right_results_get_a_figure_and_a_spread(host):
    status, results = bench(host, "--model", MODEL, env=LAVAPIPE)
    assert [(row["test"], row["backend"], row["status"]) for row in results] == [
        ("llama.cpp generation", "Vulkan", "measured"),
        ("llama.cpp prompt", "Vulkan", "measured"),
    ], results
    for row in results:
        assert "llvmpipe" in row["device"]
        assert row["mean"] == pytest.approx(statistics.fmean(row["samples"]))
        assert row["spread"] == pytest.approx(statistics.stdev(row["samples"]))
    assert status == 0


def test_a_card_that_reports_success_and_computes_nothing_gets_no_figure(host):
    status, results = bench(host, "--model", MODEL, env=IDLE_CARD)
    assert [(row["status"], row["mean"], row["samples"]) for row in results] == [("wrong", None, [])] * 2, results
    assert (status, "RADV" in results[0]["device"]) == (1, True)


def test_with_no_gpu_the_processor_is_not_measured_in_its_place(host):
    done = host.run(["rocmenv", "bench", "--model", MODEL], check=False)
    assert (done.returncode, "failed" in done.stdout, "finds no GPU" in done.stderr) == (1, True, True)


@pytest.mark.exhaustive
def test_a_wrong_product_gets_no_figure_and_untuned_kernels_are_named(lab):
    host = lab(DEBIAN_13_ROCM)
    plug(host, "gfx1010", computes=False)
    host.run("rocmenv install --gpu gfx1010 --channel distro --kind system --no-host --yes")
    status, [row] = bench(host, "--env", "gfx1010")
    assert (status, row["test"], row["status"], row["mean"]) == (1, "SGEMM", "wrong", None), row
    assert "untuned kernels for gfx1010" in row["note"]
