"""Reading rocBLAS's log, and writing the lines of its override file."""

import random
import re

import pytest

from rocmenv.tune.products import file_index, override_text, read_log
from tests.tune.logs import DGEMM, GEMM_EX, POINTERS, SGEMM, STRIDED, STRIDED_EX


def product(line):
    [demand], untunable = read_log({line: 1})
    assert not untunable
    return demand.products[0]


@pytest.mark.parametrize(
    ("line", "words", "key"),
    [
        (SGEMM, "sgemm NN 12x7x9", "N,N,12,7,1,9,1,0,12,9,12,0,0,0,f32_r,f32_r,f32_r"),
        (DGEMM, "dgemm NT 5x6x8", "N,T,5,6,1,8,1,2,7,9,11,0,0,0,f64_r,f64_r,f64_r"),
        (GEMM_EX, "gemm_ex f16/f32 TN 8x4x8", "T,N,8,4,1,8,1,0,8,8,8,1,1,1,f16_r,f32_r,f32_r"),
        (STRIDED, "sgemm_strided_batched TN 3 of 4x4x8", "T,N,4,4,3,8,1,1,8,8,4,32,0,20,f32_r,f32_r,f32_r"),
    ],
)
def test_each_function_has_its_own_strides_in_the_override_line(line, words, key):
    assert (product(line).describe(), override_text({product(line).key: 7})) == (words, f"{key},7\n")


def test_a_negative_number_is_a_value_and_a_bare_option_takes_none():
    found = product(STRIDED.replace("--lda", "--atomics_not_allowed --lda"))
    assert (found.alpha, found.lda, found.atomics, product(STRIDED).atomics) == (-1, 8, "not_allowed", "default")


def test_the_most_used_comes_first_and_those_that_share_a_line_count_together():
    scaled = SGEMM.replace("--alpha 1", "--alpha 0.125")
    demands, _ = read_log({DGEMM: 4, SGEMM: 2, scaled: 3, GEMM_EX: 4})
    assert [(each.products[0].m, each.calls) for each in demands] == [(12, 5), (8, 4), (5, 4)]
    assert [each.alpha for each in demands[0].products] == [2, 1]


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        (POINTERS, "gemm_batched_ex on arrays of pointers"),
        (SGEMM.replace("f32_r", "f32_c"), "gemm of type f32_c"),
        (GEMM_EX.replace("f16_r", "i8_r"), "gemm_ex of type i8_r"),
        (SGEMM.replace("gemm", "gemmt"), "gemmt of any kind"),
        (GEMM_EX.replace("0 --solution_index 0", "1 --solution_index -12"), "the program names itself"),
        (GEMM_EX.replace("--flags 0", "--flags 4"), "with flags"),
        (GEMM_EX.replace("--ldd 8", "--ldd 16"), "D unlike C"),
        (SGEMM.replace("--lda 12", "--lda 2"), "out of range"),
        (STRIDED.replace("--stride_a 32", "--stride_a -32"), "out of range"),
        (SGEMM[:-20], "not understood"),
    ],
)
def test_what_cannot_be_tuned_is_named(line, kind):
    demands, untunable = read_log({line: 3})
    assert (demands, [(kind in said, calls) for said, calls in untunable.items()]) == ([], [(True, 3)])


def test_calls_that_multiply_nothing_are_passed_over():
    lines = [SGEMM.replace("-n 7", "-n 0"), SGEMM.replace("--alpha 1", "--alpha 0"), "./rocblas-bench -f gemv", ""]
    assert read_log(dict.fromkeys(lines, 1)) == ([], {})


def test_no_garbled_line_raises_or_puts_text_into_the_override_file():
    chance = random.Random(1)
    for _ in range(2000):
        words = chance.choice([SGEMM, GEMM_EX, STRIDED, STRIDED_EX]).split()
        words[chance.randrange(len(words))] = chance.choice(["", "nan", "1,2", "$(id)", "-m", "9" * 30, "-1"])
        for demand in read_log({" ".join(words): 1})[0]:
            assert re.fullmatch(r"(-?\w+,){16}\w+", demand.products[0].key)


def test_the_file_counts_kernels_from_one_in_both_numberings():
    assert [file_index(index) for index in (1, 55, -11, -65)] == [1, 55, 1, 55]
