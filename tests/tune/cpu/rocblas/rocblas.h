// The part of rocBLAS's interface that the tuner uses.
#include <cstdint>

using rocblas_status = int;
using rocblas_handle = void *;
using rocblas_half = uint16_t;
enum rocblas_operation { rocblas_operation_none, rocblas_operation_transpose };
enum rocblas_gemm_algo : int { rocblas_gemm_algo_standard };
enum rocblas_atomics_mode { rocblas_atomics_not_allowed, rocblas_atomics_allowed };
enum rocblas_datatype {
    rocblas_datatype_f16_r,
    rocblas_datatype_bf16_r,
    rocblas_datatype_f32_r,
    rocblas_datatype_f64_r
};

#define SIZES rocblas_handle, rocblas_operation turn_a, rocblas_operation turn_b, int m, int n, int k
#define SINGLE(T) SIZES, const T *alpha, const T *a, int lda, const T *b, int ldb, const T *beta, T *c, int ldc
#define STRIDED(T)                                                                                                \
    SIZES, const T *alpha, const T *a, int lda, int64_t stride_a, const T *b, int ldb, int64_t stride_b,          \
        const T *beta, T *c, int ldc, int64_t stride_c, int batch
#define SINGLE_EX                                                                                                 \
    SIZES, const void *alpha, const void *a, rocblas_datatype input, int lda, const void *b, rocblas_datatype,    \
        int ldb, const void *beta, const void *, rocblas_datatype output, int ldc, void *c, rocblas_datatype, int, \
        rocblas_datatype compute, rocblas_gemm_algo
#define STRIDED_EX                                                                                                \
    SIZES, const void *alpha, const void *a, rocblas_datatype input, int lda, int64_t stride_a, const void *b,    \
        rocblas_datatype, int ldb, int64_t stride_b, const void *beta, const void *, rocblas_datatype output,     \
        int ldc, int64_t stride_c, void *c, rocblas_datatype, int, int64_t, int batch, rocblas_datatype compute,  \
        rocblas_gemm_algo

extern "C" {
int rocblas_create_handle(rocblas_handle *);
int rocblas_set_atomics_mode(rocblas_handle, rocblas_atomics_mode);
int rocblas_hgemm(SINGLE(rocblas_half));
int rocblas_sgemm(SINGLE(float));
int rocblas_dgemm(SINGLE(double));
int rocblas_hgemm_strided_batched(STRIDED(rocblas_half));
int rocblas_sgemm_strided_batched(STRIDED(float));
int rocblas_dgemm_strided_batched(STRIDED(double));
int rocblas_gemm_ex(SINGLE_EX, int index, uint32_t flags);
int rocblas_gemm_strided_batched_ex(STRIDED_EX, int index, uint32_t flags);
}
