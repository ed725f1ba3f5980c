#include <stdlib.h>

#include <rocblas/rocblas.h>

int has_fault(const char *name);

rocblas_status rocblas_sscal(rocblas_handle handle, int count, const float *factor, float *values, int step) {
    for (int index = 0; index < count; index++)
        values[index * step] *= *factor;
    return 0;
}

/* Row by column in whole numbers, which is not how the probe computes what it expects. */
#define GEMM(name, Number, has_own_fault)                                                                              \
    rocblas_status name(rocblas_handle handle, int turn_left, int turn_right, int rows, int columns, int inner,        \
                        const Number *alpha, const Number *left, int left_step, const Number *right, int right_step,   \
                        const Number *beta, Number *result, int result_step) {                                         \
        short *row_values = malloc(inner * sizeof(short));                                                             \
        short *right_values = malloc(right_step * columns * sizeof(short));                                            \
        for (int index = 0; index < right_step * columns; index++)                                                     \
            right_values[index] = right[index];                                                                        \
        for (int row = has_fault("idle") ? rows : 0; row < rows; row++) {                                              \
            for (int step = 0; step < inner; step++)                                                                   \
                row_values[step] = left[row + step * left_step];                                                       \
            for (int column = 0; column < columns; column++) {                                                         \
                int sum = 0;                                                                                           \
                for (int step = 0; step < inner; step++)                                                               \
                    sum += row_values[step] * right_values[step + column * right_step];                                \
                result[row + column * result_step] = *alpha * sum + *beta * result[row + column * result_step];        \
            }                                                                                                          \
        }                                                                                                              \
        result[rows * columns - 1] += has_own_fault;                                                                   \
        return 0;                                                                                                      \
    }

GEMM(rocblas_sgemm, float, has_fault(rows <= 8 ? "tiny" : rows >= 768 ? "wide" : "between"))
GEMM(rocblas_dgemm, double, rows >= 768 && has_fault("double"))
