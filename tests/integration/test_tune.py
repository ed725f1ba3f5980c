"""`rocmenv tune` with Debian's real rocBLAS on the simulated card. Its timings are the CPU's, so none is asserted."""

import json
import re

import pytest

from rocmenv.environments.tuning import KERNEL_FOLDER, OVERRIDE_FILE
from rocmenv.tune.products import Product, override_text
from tests.lab import images
from tests.lab.journey import PROGRAMS
from tests.lab.layers import DEBIAN_13_PODMAN, DEBIAN_13_ROCM
from tests.lab.runtimes import FORKY_ROCM
from tests.lab.shell import USER
from tests.lab.simulated.cards import plug

# For this size on gfx803, rocBLAS 6.4.4 chooses a faulty kernel, so a choice is kept however the timings fall.
FAULTY = ["./multiply", "sgemm", "2048", "8", "8"]
FUNCTIONS = ("sgemm", "dgemm", "hgemm", "gemm_ex", "strided", "strided_ex")


class Card:
    """A user with a card and a program that multiplies, in the selected environment."""

    def __init__(self, host, target, **variables):
        self.host, self.variables = host, variables
        self.cards = plug(host, target)
        host.run("chown tester /dev/kfd /dev/dri/*")
        host.run(["cp", f"{PROGRAMS}/multiply.cpp", "."], user=USER)
        self.run("hipcc", "multiply.cpp", "-lrocblas", "-o", "multiply")

    def rocmenv(self, *arguments, **how):
        return self.host.run(["rocmenv", *arguments], user=USER, env=self.variables, **how)

    def run(self, *command, **how):
        return self.rocmenv("run", "--", *command, **how)

    def tune(self, *command):
        return json.loads(self.rocmenv("tune", "--yes", "--json", "--", *command).stdout)["products"]

    def multiply(self, *command):
        """Whether the numbers were right, and the kernel of Tensile's that the card was sent."""
        self.cards.activity()
        right = self.run(*command).stdout.endswith(": 0 wrong\n")
        # A kernel that splits its sums comes with a helper, whose name has no A.
        [kernel] = [name for name in self.cards.activity().kernels if name.startswith("Cijk_A")]
        return right, kernel

    def uncover_faulty_kernels(self):
        self.variables[KERNEL_FOLDER] = self.run("sh", "-c", "echo /usr/lib/*/rocblas/*/library").stdout.strip()


def assert_corrects_the_faulty_choice(card):
    card.uncover_faulty_kernels()
    right, before = card.multiply(*FAULTY)
    assert not right

    [result] = card.tune(*FAULTY)
    assert {verdict: len(each) for verdict, each in result["candidates"].items()} == {"right": 41, "wrong": 14}
    assert (result["status"], result["own_choice"], result["kernel_before"]) == ("corrected", "wrong", before)
    assert result["index"] in result["candidates"]["right"]
    assert card.multiply(*FAULTY) == (True, result["kernel_after"])
    assert result["kernel_after"] != before

    # The same index would be another kernel in the folder that hides the faulty ones.
    packaged = card.variables.pop(KERNEL_FOLDER)
    assert not card.run("printenv", OVERRIDE_FILE, check=False).stdout
    card.variables[KERNEL_FOLDER] = packaged
    return before


@pytest.mark.exhaustive
def test_a_wrong_kernel_is_never_chosen_and_the_choice_lasts_until_rocblas_changes(lab):
    card = Card(lab(FORKY_ROCM), "gfx803", ROCMENV_ENV="external-usr")
    before = assert_corrects_the_faulty_choice(card)
    card.host.run("touch /usr/lib/*/rocblas/*/library/TensileLibrary_lazy_gfx803.dat")
    assert card.multiply(*FAULTY) == (False, before)
    assert "its rocBLAS has changed" in card.run("true").stderr


@pytest.mark.exhaustive
def test_the_choice_takes_effect_in_a_container_until_it_is_reset(lab):
    host = lab(DEBIAN_13_PODMAN, cgroups="hybrid")
    images.install(host, "--gpu=gfx803", "--rocm=forky", "--container", "--usecase=hip", "--package=librocblas-dev")
    card = Card(host, "gfx803")
    before = assert_corrects_the_faulty_choice(card)
    card.rocmenv("tune", "--reset", "--yes")
    assert card.multiply(*FAULTY) == (False, before)


@pytest.mark.exhaustive
def test_rocblas_takes_the_override_line_of_every_function(lab):
    card = Card(lab(FORKY_ROCM), "gfx1010", ROCMENV_ENV="external-usr")
    command = ["./multiply", *(word for function in FUNCTIONS for word in (function, "32", "32", "8"))]
    tuned = card.rocmenv("tune", "--yes", "--json", "--", *command)
    assert "little to choose from for 6 of 6 products" in tuned.stderr
    results = json.loads(tuned.stdout)["products"]
    assert [(each["own_choice"], list(each["candidates"]), each["note"]) for each in results] == [
        ("right", ["right"], "")
    ] * 6

    # Which kernel wins is chance here, so each product is given its first candidate, and then its last.
    chosen = []
    card.variables |= {OVERRIDE_FILE: "/tmp/overrides.csv", "TENSILE_DB": "0x20000"}
    for position in (0, -1):
        indexes = {Product(**each["product"]).key: each["candidates"]["right"][position] for each in results}
        card.host.write("/tmp/overrides.csv", override_text(indexes))
        printed = card.run(*command).stdout
        assert printed.count(": 0 wrong") == len(FUNCTIONS)
        # Some of these candidates share a kernel, so only Tensile's own numbers tell them apart.
        chosen.append(re.findall(r"index of winning solution: (\d+)", printed))
    assert [first != last for first, last in zip(*chosen, strict=True)] == [True] * len(FUNCTIONS)


def test_trixies_rocblas_cannot_be_tuned_and_the_command_is_not_run(lab):
    host = lab(DEBIAN_13_ROCM)
    plug(host, "gfx1030")
    done = host.run("rocmenv tune --yes -- touch /ran", check=False)
    assert (done.returncode, "cannot be tuned" in done.stderr, "Vulkan" in done.stderr) == (3, True, True), done.stderr
    assert not host.path("/ran").exists()
