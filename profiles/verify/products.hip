/* rocBLAS's product of two square matrices, SIZE wide and stored by columns, doubled: in single and double precision.
 *
 * The product comes from rocBLAS's loose kernel files and the doubling from its bundles. Either can fail alone.
 */
#include "probe.h"

#include <rocblas/rocblas.h>

static void require_rocblas(rocblas_status status, const char *call) {
    if (status == rocblas_status_success)
        return;
    fprintf(stderr, "error: %s: %s\n", call, rocblas_status_to_string(status));
    exit(1);
}

static double *as_doubles_on_device(const float *values, size_t count) {
    double *wide = (double *)zeros(2 * count);
    for (size_t index = 0; index < count; index++)
        wide[index] = values[index];
    return (double *)bytes_on_device(wide, count * sizeof(double));
}

static void compare_doubles(rocblas_handle handle, int size, const float *left, const float *right,
                            const float *expected) {
    size_t count = (size_t)size * (size_t)size, wrong = 0;
    double *got = (double *)zeros(2 * count), *result = (double *)bytes_on_device(got, count * sizeof(double));
    const double zero = 0, two = 2;
    require_rocblas(rocblas_dgemm(handle, rocblas_operation_none, rocblas_operation_none, size, size, size, &two,
                                  as_doubles_on_device(left, count), size, as_doubles_on_device(right, count), size,
                                  &zero, result, size),
                    "rocblas_dgemm");
    HIP(hipDeviceSynchronize());
    HIP(hipMemcpy(got, result, count * sizeof(double), hipMemcpyDeviceToHost));
    for (size_t index = 0; index < count; index++)
        wrong += got[index] != expected[index];
    print_comparison(size, wrong, count, "dgemm");
}

static void compare_at(int size) {
    size_t width = (size_t)size, count = width * width;
    float *left = scattered(count, 1), *right = scattered(count, 2), *expected = zeros(count);
    float *result = on_device(expected, count);
    const float zero = 0, one = 1, two = 2;
    rocblas_handle handle;
    require_rocblas(rocblas_create_handle(&handle), "rocblas_create_handle");
    require_rocblas(rocblas_sgemm(handle, rocblas_operation_none, rocblas_operation_none, size, size, size, &one,
                                  on_device(left, count), size, on_device(right, count), size, &zero, result, size),
                    "rocblas_sgemm");
    require_rocblas(rocblas_sscal(handle, (int)count, &two, result, 1), "rocblas_sscal");
    for (size_t column = 0; column < width; column++)
        for (size_t inner = 0; inner < width; inner++)
            for (size_t row = 0; row < width; row++)
                expected[column * width + row] += 2 * left[inner * width + row] * right[column * width + inner];
    report(size, result, expected, count, "sgemm");
    compare_doubles(handle, size, left, right, expected);
    require_rocblas(rocblas_destroy_handle(handle), "rocblas_destroy_handle");
}
