// Lists, checks and times rocBLAS's kernels for one matrix product, on the first card. It decides nothing.
//
//   tuner about                              prints "library PATH", then "solutions" and "overrides" if it has them
//   tuner list PRODUCT                       prints "candidates INDEX..."
//   tuner try PRODUCT LIMIT ROUNDS INDEX...  prints "right INDEX" or "wrong INDEX", then each "seconds INDEX TIME"
//
// PRODUCT is the words that `Gemm` reads. Index 0 is whatever rocBLAS chooses, asked through the product's own
// function. "begin INDEX" comes before all that a kernel does, so that a crash has a name. A kernel that takes more
// than LIMIT seconds ends the program with SIGALRM.
#include <dlfcn.h>
#include <fcntl.h>
#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "matrices.h"

constexpr int OWN_CHOICE = 0;
// One sample is as many calls as fill this time, so that the clock and the wait for the card weigh little.
constexpr double SAMPLE_SECONDS = 0.005;
// Old headers have no name for it.
const auto BY_INDEX = rocblas_gemm_algo(1);

#define REQUIRE(call)                                                                                 \
    if (int status = (call)) {                                                                        \
        std::fprintf(stderr, "error: %.*s returned %d\n", int(strcspn(#call, "(")), #call, status);   \
        std::exit(1);                                                                                 \
    }

// Looked up by name, so that the program also builds with a rocBLAS that lacks it.
using ListSolutions = rocblas_status (*)(rocblas_handle, rocblas_operation, rocblas_operation, int, int, int,
                                         const void *, const void *, rocblas_datatype, int, int64_t, const void *,
                                         rocblas_datatype, int, int64_t, const void *, const void *, rocblas_datatype,
                                         int, int64_t, void *, rocblas_datatype, int, int64_t, int, rocblas_datatype,
                                         rocblas_gemm_algo, uint32_t, int *, int *);
const auto list_solutions = ListSolutions(dlsym(RTLD_DEFAULT, "rocblas_gemm_strided_batched_ex_get_solutions"));

struct Words {
    char **next;
    std::string text() { return *next ? *next++ : ""; }
    int64_t number() { return std::atoll(text().c_str()); }
    Type type() {
        std::string name = text();
        return name == "f16_r" ? Type::f16 : name == "bf16_r" ? Type::bf16 : name == "f32_r" ? Type::f32 : Type::f64;
    }
};

class Gemm {
  public:
    explicit Gemm(Words &words)
        : function(words.text()),
          s{words.type(),   words.type(),   words.type(),   words.text() != "N", words.text() != "N", words.number(),
            words.number(), words.number(), words.number(), words.number(),      words.number(),      words.number(),
            words.number(), words.number(), words.number(), words.number(),      words.number()},
          host(s), result(host.c), alpha(s.compute, 1), beta(s.compute, 1) {
        alpha.set(0, s.alpha);
        beta.set(0, s.beta);
        REQUIRE(rocblas_create_handle(&handle));
        if (std::string atomics = words.text(); atomics != "default") {
            auto mode = atomics == "allowed" ? rocblas_atomics_allowed : rocblas_atomics_not_allowed;
            REQUIRE(rocblas_set_atomics_mode(handle, mode));
        }
        REQUIRE(hipMalloc(&a, host.a.bytes.size()));
        REQUIRE(hipMalloc(&b, host.b.bytes.size()));
        REQUIRE(hipMalloc(&c, host.c.bytes.size()));
        send_factors();
    }

    std::vector<int> candidates() {
        int count = 0;
        REQUIRE(extended(list_solutions, BY_INDEX, 0, nullptr, &count));
        std::vector<int> indexes(count);
        if (count) REQUIRE(extended(list_solutions, BY_INDEX, 0, indexes.data(), &count));
        return indexes;
    }

    bool is_right(int index) {
        send(c, host.c);
        seconds_for(index, 1);
        REQUIRE(hipMemcpy(result.bytes.data(), c, result.bytes.size(), hipMemcpyDeviceToHost));
        if (host.is_right(result)) return true;
        // A faulty kernel may have written anywhere.
        send_factors();
        return false;
    }

    double seconds_for(int index, int calls) {
        REQUIRE(hipDeviceSynchronize());
        auto start = std::chrono::steady_clock::now();
        for (int call = 0; call < calls; call++) REQUIRE(multiply(index));
        REQUIRE(hipDeviceSynchronize());
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
    }

  private:
    static void send(void *to, const Numbers &from) {
        REQUIRE(hipMemcpy(to, from.bytes.data(), from.bytes.size(), hipMemcpyHostToDevice));
    }

    static rocblas_datatype datatype(Type type) {
        if (type == Type::f16) return rocblas_datatype_f16_r;
        if (type == Type::bf16) return rocblas_datatype_bf16_r;
        return type == Type::f32 ? rocblas_datatype_f32_r : rocblas_datatype_f64_r;
    }

    static rocblas_operation operation(bool transpose) {
        return transpose ? rocblas_operation_transpose : rocblas_operation_none;
    }

    void send_factors() {
        send(a, host.a);
        send(b, host.b);
    }

    rocblas_status multiply(int index) {
        if (index != OWN_CHOICE) return extended(rocblas_gemm_strided_batched_ex, BY_INDEX, index, 0);
        if (function == "gemm_strided_batched_ex")
            return extended(rocblas_gemm_strided_batched_ex, rocblas_gemm_algo_standard, 0, 0);
        if (function == "gemm_ex")
            return (rocblas_gemm_ex)(handle, operation(s.transpose_a), operation(s.transpose_b), s.m, s.n, s.k,
                                     alpha.bytes.data(), a, datatype(s.input), s.lda, b, datatype(s.input), s.ldb,
                                     beta.bytes.data(), c, datatype(s.output), s.ldc, c, datatype(s.output), s.ldc,
                                     datatype(s.compute), rocblas_gemm_algo_standard, 0, 0);
        if (s.input == Type::f16) return typed<rocblas_half>(rocblas_hgemm, rocblas_hgemm_strided_batched);
        if (s.input == Type::f32) return typed<float>(rocblas_sgemm, rocblas_sgemm_strided_batched);
        return typed<double>(rocblas_dgemm, rocblas_dgemm_strided_batched);
    }

    template <typename Call, typename... Rest> rocblas_status extended(Call call, Rest... rest) {
        return call(handle, operation(s.transpose_a), operation(s.transpose_b), s.m, s.n, s.k, alpha.bytes.data(), a,
                    datatype(s.input), s.lda, s.stride_a, b, datatype(s.input), s.ldb, s.stride_b, beta.bytes.data(), c,
                    datatype(s.output), s.ldc, s.stride_c, c, datatype(s.output), s.ldc, s.stride_c, s.batch,
                    datatype(s.compute), rest...);
    }

    template <typename T, typename Single, typename Batched> rocblas_status typed(Single single, Batched batched) {
        auto left = operation(s.transpose_a), right = operation(s.transpose_b);
        T *scale = (T *)alpha.bytes.data(), *keep = (T *)beta.bytes.data();
        if (function == "gemm")
            return single(handle, left, right, s.m, s.n, s.k, scale, (T *)a, s.lda, (T *)b, s.ldb, keep, (T *)c, s.ldc);
        return batched(handle, left, right, s.m, s.n, s.k, scale, (T *)a, s.lda, s.stride_a, (T *)b, s.ldb, s.stride_b,
                       keep, (T *)c, s.ldc, s.stride_c, s.batch);
    }

    std::string function;
    Shape s;
    Matrices host;
    Numbers result, alpha, beta;
    rocblas_handle handle;
    void *a, *b, *c;
};

static void print_about() {
    Dl_info library;
    REQUIRE(!dladdr(dlsym(RTLD_NEXT, "rocblas_create_handle"), &library));
    std::printf("library %s\n", library.dli_fname);
    if (list_solutions) std::puts("solutions");
    // No call tells whether rocBLAS reads an override file, but one that does holds the variable's name.
    const std::string variable = "ROCBLAS_TENSILE_GEMM_OVERRIDE_PATH";
    int file = open(library.dli_fname, O_RDONLY);
    size_t size = lseek(file, 0, SEEK_END);
    void *content = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    REQUIRE(content == MAP_FAILED);
    if (memmem(content, size, variable.data(), variable.size())) std::puts("overrides");
}

static void try_kernels(Gemm &gemm, Words &words) {
    int limit = words.number(), rounds = words.number();
    auto begin = [&](int index) {
        std::printf("begin %d\n", index);
        alarm(limit);
    };
    std::vector<std::pair<int, int>> calls_by_index;
    while (*words.next) {
        int index = words.number();
        begin(index);
        bool right = gemm.is_right(index);
        std::printf("%s %d\n", right ? "right" : "wrong", index);
        // The check has loaded the kernel, and this call warms it up.
        if (right && rounds) calls_by_index.emplace_back(index, 1 + int(SAMPLE_SECONDS / gemm.seconds_for(index, 1)));
    }
    std::minstd_rand random;
    for (int round = 0; round < rounds; round++) {
        // A card's clock drifts with its heat, so no kernel keeps a place in the order.
        std::shuffle(calls_by_index.begin(), calls_by_index.end(), random);
        for (auto [index, calls] : calls_by_index) {
            begin(index);
            std::printf("seconds %d %.6e\n", index, gemm.seconds_for(index, calls));
        }
    }
}

int main(int, char **arguments) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    Words words{arguments + 1};
    std::string mode = words.text();
    if (mode == "about") {
        print_about();
    } else if (Gemm gemm(words); mode == "list") {
        std::string indexes;
        for (int index : gemm.candidates()) indexes += " " + std::to_string(index);
        std::printf("candidates%s\n", indexes.c_str());
    } else {
        try_kernels(gemm, words);
    }
    std::puts("end");
    // A fault in the runtime's own teardown must not be laid at the last kernel's door.
    _exit(0);
}
