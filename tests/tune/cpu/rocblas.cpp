// A stand-in for rocBLAS that computes on the CPU. It matches override lines as Tensile's UserDrivenTuningParser does.
//
// KERNELS lists its kernels, from index 1, each as BEHAVIOUR:MICROSECONDS. The first is its own choice. It also stands
// in for the clock, which only its kernels advance, so no test depends on time.
#include <rocblas/rocblas.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>
#include <vector>

namespace {
const auto f16 = rocblas_datatype_f16_r, bf16 = rocblas_datatype_bf16_r, f32 = rocblas_datatype_f32_r,
           f64 = rocblas_datatype_f64_r;
const char *const TYPE_NAMES[] = {"f16_r", "bf16_r", "f32_r", "f64_r"};
int64_t microseconds;

std::vector<std::string> kernels() {
    std::istringstream listed(getenv("KERNELS"));
    return {std::istream_iterator<std::string>(listed), {}};
}

double load(const void *values, rocblas_datatype type, int64_t at) {
    if (type == f64) return ((double *)values)[at];
    if (type == f32) return ((float *)values)[at];
    int bits = ((uint16_t *)values)[at], digits = type == f16 ? 10 : 7, bias = type == f16 ? 15 : 127;
    int exponent = (bits & 0x7fff) >> digits, fraction = bits % (1 << digits);
    if (exponent == 2 * bias + 1) return NAN;
    return (bits >> 15 ? -1 : 1) * (exponent ? std::ldexp((1 << digits) + fraction, exponent - bias - digits) : 0);
}

// It cuts off the digits that a type has no room for.
void save(void *values, rocblas_datatype type, int64_t at, double value) {
    int exponent, digits = type == f16 ? 10 : 7, bias = type == f16 ? 15 : 127;
    int fraction = int(std::frexp(std::fabs(value), &exponent) * (2 << digits)) % (1 << digits);
    if (type == f64) ((double *)values)[at] = value;
    else if (type == f32) ((float *)values)[at] = value;
    else ((uint16_t *)values)[at] = value ? (value < 0) << 15 | (exponent - 1 + bias) << digits | fraction : 0;
}

int overridden(const std::string &before_alpha, const std::string &after_alpha) {
#ifndef OLD
    const char *path = getenv("ROCBLAS_TENSILE_GEMM_OVERRIDE_PATH");
    std::ifstream file(path && !getenv("IGNORE_OVERRIDES") ? path : "");
    for (std::string line; std::getline(file, line);) {
        if (line.rfind(before_alpha, 0)) continue;
        line.erase(0, line.find(',', before_alpha.size()));
        if (!line.rfind(after_alpha, 0)) return std::stoi(line.substr(after_alpha.size()));
    }
#endif
    return 1;
}

int multiply(STRIDED(void), rocblas_datatype input, rocblas_datatype output, rocblas_datatype compute, int index) {
    double scale = load(alpha, compute, 0), keep = load(beta, compute, 0);
    std::ostringstream sizes, layout;
    sizes << "NT"[turn_a] << ',' << "NT"[turn_b] << ',' << m << ',' << n << ',' << batch << ',' << k << ',';
    for (int64_t each : std::vector<int64_t>{int64_t(keep), lda, ldb, ldc, stride_a, stride_b, stride_c})
        layout << ',' << each;
    layout << ',' << TYPE_NAMES[input] << ',' << TYPE_NAMES[output] << ',' << TYPE_NAMES[compute] << ',';
    if (!index) index = overridden(sizes.str(), layout.str());
    std::string kernel = kernels().at(index - 1), behaviour = kernel.substr(0, kernel.find(':'));
    if (getenv("TENSILE_DB")) std::cout << "Running kernel: " << std::string(1200, 'x') << index << std::endl;
    microseconds += std::stoi(kernel.substr(behaviour.size() + 1));

    static int calls;
    if (behaviour == "crash" || (behaviour == "crash-later" && ++calls > 2)) abort();
    if (behaviour == "hang") alarm(0) ? raise(SIGALRM) : pause();
    if (behaviour == "refuse") return 11;
    if (behaviour == "idle") return 0;
    for (int64_t matrix = 0; matrix < batch; matrix++)
        for (int64_t row = 0; row < m; row++)
            for (int64_t column = 0; column < n; column++) {
                double sum = behaviour == "one-off" && matrix == batch - 1 && row == m - 1 && column == n / 2;
                for (int64_t step = behaviour == "short"; step < k; step++)
                    sum += load(a, input, matrix * stride_a + (turn_a ? step + row * lda : row + step * lda)) *
                           load(b, input, matrix * stride_b + (turn_b ? column + step * ldb : step + column * ldb));
                int64_t at = matrix * stride_c + (behaviour == "mirror" ? m - 1 - row : row) + column * ldc;
                save(c, output, at, scale * sum + (keep ? keep * load(c, output, at) : 0));
            }
    if (behaviour == "overrun" || behaviour == "vandal")
        save(c, output, (batch - 1) * stride_c + (n - 1) * ldc + m, 99);
    if (behaviour == "vandal") save((void *)b, input, 0, 99);
    return 0;
}
} // namespace

#define FIRST nullptr, turn_a, turn_b, m, n, k, alpha
#define ONE(stride) FIRST, a, lda, stride, b, ldb, stride, beta, c, ldc, stride, 1
#define MANY FIRST, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, batch

extern "C" {
int clock_gettime(clockid_t, timespec *now) {
    *now = {microseconds / 1000000, microseconds % 1000000 * 1000};
    return 0;
}

int rocblas_create_handle(rocblas_handle *) { return getenv("NO_HANDLE") ? 6 : 0; }
int rocblas_set_atomics_mode(rocblas_handle, rocblas_atomics_mode) { return 0; }
int rocblas_hgemm(SINGLE(rocblas_half)) { return multiply(ONE(0), f16, f16, f16, 0); }
int rocblas_sgemm(SINGLE(float)) { return multiply(ONE(0), f32, f32, f32, 0); }
int rocblas_dgemm(SINGLE(double)) { return multiply(ONE(0), f64, f64, f64, 0); }
int rocblas_hgemm_strided_batched(STRIDED(rocblas_half)) { return multiply(MANY, f16, f16, f16, 0); }
int rocblas_sgemm_strided_batched(STRIDED(float)) { return multiply(MANY, f32, f32, f32, 0); }
int rocblas_dgemm_strided_batched(STRIDED(double)) { return multiply(MANY, f64, f64, f64, 0); }
int rocblas_gemm_ex(SINGLE_EX, int index, uint32_t) { return multiply(ONE(1), input, output, compute, index); }

int rocblas_gemm_strided_batched_ex(STRIDED_EX, int index, uint32_t) {
    return multiply(MANY, input, output, compute, index);
}

int rocblas_gemm_strided_batched_ex_get_solutions(STRIDED_EX, uint32_t, int *indexes, int *count) {
    *count = kernels().size();
    for (int at = 0; indexes && at < *count; at++) indexes[at] = at + 1;
    return 0;
}
}
