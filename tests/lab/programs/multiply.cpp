// Asks rocBLAS for products of all ones, and prints how many values of each are wrong.
// Usage: multiply FUNCTION M N K..., where FUNCTION is sgemm, dgemm, hgemm, gemm_ex, strided or strided_ex.
#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

template <typename T> static T *on_card(size_t count, T value) {
    std::vector<T> values(count, value);
    void *copy;
    if (hipMalloc(&copy, count * sizeof(T)) || hipMemcpy(copy, values.data(), count * sizeof(T), hipMemcpyHostToDevice))
        std::exit(1);
    return (T *)copy;
}

template <typename T> static void report(const char *function, int status, T *result, size_t count, T expected) {
    std::vector<T> values(count);
    if (status || hipMemcpy(values.data(), result, count * sizeof(T), hipMemcpyDeviceToHost)) std::exit(1);
    size_t wrong = 0;
    for (T value : values) wrong += value != expected;
    std::printf("%s: %zu wrong\n", function, wrong);
}

static void multiply(const char *name, int m, int n, int k) {
    const std::string function = name;
    const auto plain = rocblas_operation_none, turned = rocblas_operation_transpose;
    const auto f16 = rocblas_datatype_f16_r, f32 = rocblas_datatype_f32_r;
    const float one = 1, zero = 0;
    const uint16_t half_one = 0x3c00, half_zero = 0;
    float *a = on_card(2 * m * k, one), *b = on_card(2 * k * n, one), *c = on_card(2 * m * n, zero);
    // A handle for each product, since every new one empties rocBLAS's log.
    rocblas_handle handle;
    if (rocblas_create_handle(&handle)) std::exit(1);
    if (function == "sgemm") {
        int status = rocblas_sgemm(handle, plain, plain, m, n, k, &one, a, m, b, k, &zero, c, m);
        report<float>(name, status, c, m * n, k);
    } else if (function == "strided") {
        int status = rocblas_sgemm_strided_batched(handle, turned, plain, m, n, k, &one, a, k, m * k, b, k, 0, &one, c,
                                                   m, m * n, 2);
        report<float>(name, status, c, 2 * m * n, k);
    } else if (function == "dgemm") {
        double alpha = 3, beta = 0.5, *result = on_card(m * n, 2.0);
        int status = rocblas_dgemm(handle, plain, turned, m, n, k, &alpha, on_card(m * k, 1.0), m, on_card(k * n, 1.0),
                                   n, &beta, result, m);
        report<double>(name, status, result, m * n, 3 * k + 1);
    } else if (function == "hgemm") {
        auto half = [](const uint16_t *values) { return (rocblas_half *)values; };
        uint16_t *result = on_card(m * n, half_one);
        int status = rocblas_hgemm(handle, plain, plain, m, n, k, half(&half_one), half(on_card(m * k, half_zero)), m,
                                   half(on_card(k * n, half_one)), k, half(&half_zero), half(result), m);
        report(name, status, result, m * n, half_zero);
    } else if (function == "gemm_ex") {
        int status = (rocblas_gemm_ex)(handle, turned, plain, m, n, k, &one, on_card(m * k, half_one), f16, k,
                                       on_card(k * n, half_one), f16, k, &zero, c, f32, m, c, f32, m, f32,
                                       rocblas_gemm_algo_standard, 0, 0);
        report<float>(name, status, c, m * n, k);
    } else if (function == "strided_ex") {
        int status = (rocblas_gemm_strided_batched_ex)(handle, plain, plain, m, n, k, &one, a, f32, m, m * k, b, f32, k,
                                                       k * n, &zero, c, f32, m, m * n, c, f32, m, m * n, 2, f32,
                                                       rocblas_gemm_algo_standard, 0, 0);
        report<float>(name, status, c, 2 * m * n, k);
    } else {
        std::exit(2);
    }
}

int main(int count, char **words) {
    for (int at = 1; at + 3 < count; at += 4)
        multiply(words[at], std::atoi(words[at + 1]), std::atoi(words[at + 2]), std::atoi(words[at + 3]));
}
