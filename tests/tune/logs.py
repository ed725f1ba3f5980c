"""Lines of the bench log, as rocBLAS 6.4.4 writes them."""

_START = "./rocblas-bench -f"
SGEMM = (
    f"{_START} gemm -r f32_r --transposeA N --transposeB N -m 12 -n 7 -k 9 --alpha 1 --lda 12 --ldb 9 --beta 0 --ldc 12"
)
DGEMM = (
    f"{_START} gemm -r f64_r --transposeA N --transposeB T -m 5 -n 6 -k 8 --alpha 3 --lda 7 --ldb 9 --beta 0.5 --ldc 11"
)
GEMM_EX = (
    f"{_START} gemm_ex --transposeA T --transposeB N -m 8 -n 4 -k 8 --alpha 1 --a_type f16_r --lda 8 --b_type f16_r "
    "--ldb 8 --beta 0 --c_type f32_r --ldc 8 --d_type f32_r --ldd 8 --compute_type f32_r --algo 0 --solution_index 0 "
    "--flags 0"
)
STRIDED = (
    f"{_START} gemm_strided_batched -r f32_r --transposeA T --transposeB N -m 4 -n 4 -k 8 --alpha -1 --lda 8 "
    "--stride_a 32 --ldb 8 --stride_b 0 --beta 1 --ldc 4 --stride_c 20 --batch_count 3"
)
STRIDED_EX = (
    f"{_START} gemm_strided_batched_ex --transposeA T --transposeB T -m 4 -n 3 -k 8 --alpha 1 --a_type f32_r --lda 8 "
    "--stride_a 32 --b_type f32_r --ldb 3 --stride_b 24 --beta 0 --c_type f32_r --ldc 4 --stride_c 12 --d_type f32_r "
    "--ldd 4 --stride_d 12 --batch_count 2 --compute_type f32_r --algo 0 --solution_index 0 --flags 0"
)
POINTERS = GEMM_EX.replace("gemm_ex", "gemm_batched_ex") + " --batch_count 4"
LONG_BF16 = (
    f"{_START} gemm_ex --transposeA T --transposeB N -m 8 -n 2 -k 30000 --alpha 1 --a_type bf16_r --lda 30000 "
    "--b_type bf16_r --ldb 30000 --beta 0 --c_type bf16_r --ldc 8 --d_type bf16_r --ldd 8 --compute_type f32_r "
    "--algo 0 --solution_index 0 --flags 0"
)
