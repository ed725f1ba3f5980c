// Runs the same function on the card and on the CPU, and prints "NAME: WRONG of ALL wrong" for each check.
#pragma once
#include <hip/hip_runtime.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BOTH __host__ __device__
#define HIP(call) require(call, #call)

// Two waves of 64 in each workgroup, so that barriers matter.
constexpr int BLOCK = 128, BLOCKS = 4, COUNT = BLOCK * BLOCKS;

inline void require(hipError_t status, const char *call) {
    if (status == hipSuccess)
        return;
    fprintf(stderr, "%s: %s\n", call, hipGetErrorName(status));
    exit(1);
}

inline uint64_t random_bits() {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state ^ state >> 32;
}

template <class T> T *on_card(const T *values, size_t count) {
    T *copy;
    HIP(hipMalloc(&copy, count * sizeof(T)));
    HIP(hipMemcpy(copy, values, count * sizeof(T), hipMemcpyHostToDevice));
    return copy;
}

// Bit for bit, except that one NaN is as good as another.
template <class T> void report(const char *name, const T *from_card, const T *expected, size_t count) {
    T *found = (T *)malloc(count * sizeof(T));
    HIP(hipGetLastError());
    HIP(hipMemcpy(found, from_card, count * sizeof(T), hipMemcpyDeviceToHost));
    size_t wrong = 0;
    for (size_t index = 0; index < count; index++) {
        bool both_nan = found[index] != found[index] && expected[index] != expected[index];
        if (!both_nan && memcmp(&found[index], &expected[index], sizeof(T)) && !wrong++)
            fprintf(stderr, "%s[%zu] is %a, not %a\n", name, index, double(found[index]), double(expected[index]));
    }
    printf("%s: %zu of %zu wrong\n", name, wrong, count);
    fflush(stdout);
    free(found);
}

template <class T, class Function> __global__ void in_each_lane(const T *values, T *results, Function function) {
    unsigned index = blockIdx.x * BLOCK + threadIdx.x;
    results[index] = function(values[index], values[COUNT + index], values[2 * COUNT + index]);
}

// The arguments are the same for all lanes, so the compiler uses scalar instructions where it can.
template <class T, class Function>
__global__ void in_each_wave(const T *__restrict__ values, T *__restrict__ results, Function function) {
    unsigned index = blockIdx.x;
    results[index] = function(values[index], values[COUNT + index], values[2 * COUNT + index]);
}

// Checks a function of three values, each of which `draw` gives.
template <class T, class Function> void check(const char *name, T (*draw)(), Function function) {
    T values[3 * COUNT], expected[2 * COUNT], blank[2 * COUNT] = {};
    for (T &value : values)
        value = draw();
    for (int index = 0; index < COUNT; index++)
        expected[index] = expected[COUNT + index] =
            function(values[index], values[COUNT + index], values[2 * COUNT + index]);
    T *inputs = on_card(values, 3 * COUNT), *results = on_card(blank, 2 * COUNT);
    in_each_lane<<<BLOCKS, BLOCK>>>(inputs, results, function);
    in_each_wave<<<COUNT, 1>>>(inputs, results + COUNT, function);
    report(name, results, expected, 2 * COUNT);
}

#define CHECK(name, draw, expression) check(name, draw, [] BOTH(T a, T b, T c) -> T { return expression; })
