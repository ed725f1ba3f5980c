// Checks rocBLAS's matrix products against the CPU. It has no kernel of its own, so one build serves every card.
//
// products SIZE...            sgemm and dgemm, plain and with the first matrix transposed
// products candidates SIZE    each kernel that rocBLAS could choose for a plain sgemm
#define ROCBLAS_BETA_FEATURES_API
#define ROCBLAS_NO_DEPRECATED_WARNINGS
#include <rocblas/rocblas.h>

#include "compare.h"

static const rocblas_operation PLAIN = rocblas_operation_none;
static rocblas_handle blas;

static void require_rocblas(rocblas_status status) {
    if (status == rocblas_status_success)
        return;
    fprintf(stderr, "rocBLAS: %s\n", rocblas_status_to_string(status));
    exit(1);
}

// 2AB + 3C, of small whole numbers, so that the order of the sums does not matter.
template <class T> struct Product {
    const T alpha = 2, beta = 3;
    const int size, count = size * size;
    T *start = matrix(), *expected = (T *)malloc(count * sizeof(T)), *left, *right;

    Product(int size, bool transposed) : size(size) {
        const T *a = matrix(), *b = matrix();
        for (int column = 0; column < size; column++)
            for (int row = 0; row < size; row++) {
                T sum = 0;
                for (int inner = 0; inner < size; inner++)
                    sum += a[transposed ? row * size + inner : inner * size + row] * b[column * size + inner];
                expected[column * size + row] = alpha * sum + beta * start[column * size + row];
            }
        left = on_card(a, count);
        right = on_card(b, count);
    }

    T *matrix() const {
        T *values = (T *)malloc(count * sizeof(T));
        for (int index = 0; index < count; index++)
            values[index] = 1 + random_bits() % 8;
        return values;
    }
};

template <class T, class Gemm> void check_product(const char *name, Gemm gemm, int size) {
    for (bool transposed : {false, true}) {
        const Product<T> it(size, transposed);
        T *result = on_card(it.start, it.count);
        require_rocblas(gemm(blas, transposed ? rocblas_operation_transpose : PLAIN, PLAIN, size, size, size, &it.alpha,
                             it.left, size, it.right, size, &it.beta, result, size));
        char label[64];
        snprintf(label, sizeof label, "%s %d%s", name, size, transposed ? " transposed" : "");
        report(label, result, it.expected, it.count);
    }
}

static void check_candidates(int size) {
    const Product<float> it(size, false);
    const rocblas_datatype type = rocblas_datatype_f32_r;
    auto call = [&](auto function, float *result, auto... rest) {
        require_rocblas(function(blas, PLAIN, PLAIN, size, size, size, &it.alpha, it.left, type, size, it.right, type,
                                 size, &it.beta, result, type, size, result, type, size, type,
                                 rocblas_gemm_algo_solution_index, rest...));
    };
    static int candidates[4096];
    int count = sizeof candidates / sizeof *candidates;
    float *result = on_card(it.start, it.count);
    call(rocblas_gemm_ex_get_solutions, result, 0, nullptr, &count);
    call(rocblas_gemm_ex_get_solutions, result, 0, candidates, &count);
    for (int index = 0; index < count; index++) {
        result = on_card(it.start, it.count);
        call(rocblas_gemm_ex, result, candidates[index], 0);
        report("candidate", result, it.expected, it.count);
    }
}

int main(int count, char **arguments) {
    require_rocblas(rocblas_create_handle(&blas));
    if (!strcmp(arguments[1], "candidates")) {
        check_candidates(atoi(arguments[2]));
        return 0;
    }
    for (int index = 1; index < count; index++) {
        check_product<float>("sgemm", rocblas_sgemm, atoi(arguments[index]));
        check_product<double>("dgemm", rocblas_dgemm, atoi(arguments[index]));
    }
}
