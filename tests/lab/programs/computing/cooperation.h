// What lanes and waves do together: shared memory, barriers, shuffles, ballots and atomic operations.
#pragma once
#include "compare.h"

__global__ void sum_each_block(const unsigned *values, unsigned *results) {
    __shared__ unsigned sums[BLOCK];
    extern __shared__ uint8_t mirrored[];
    unsigned own = threadIdx.x, index = blockIdx.x * BLOCK + own;
    mirrored[BLOCK - 1 - own] = sums[own] = values[index];
    for (unsigned half = BLOCK / 2; half; half /= 2) {
        __syncthreads();
        if (own < half)
            sums[own] += sums[own + half];
    }
    __syncthreads();
    results[index] = sums[0] + mirrored[own];
}

__global__ void shuffle(const unsigned *values, unsigned *results) {
    unsigned index = blockIdx.x * BLOCK + threadIdx.x, own = values[index];
    results[index] = __shfl(own, own % warpSize) + 3 * __shfl_xor(own, 5) + 7 * __shfl_down(own, 3) +
                     11 * __builtin_amdgcn_readfirstlane(own);
}

// One row of 16 lanes shifted by two, as libraries do in their reductions.
__global__ void shift_rows(const unsigned *values, unsigned *results) {
    unsigned index = blockIdx.x * BLOCK + threadIdx.x;
    results[index] = __builtin_amdgcn_update_dpp(9, int(values[index]), 0x112, 15, 15, false);
}

__global__ void vote(const unsigned *values, unsigned *results) {
    unsigned index = blockIdx.x * BLOCK + threadIdx.x;
    uint64_t odd = __ballot(values[index] % 2);
    results[index] = odd + 3 * (odd >> 32);
}

enum { SUM, LARGEST, BITS, SWAPPED, SHARED_SUM, TICKETS, TICKET_SUM, COUNTERS };

__global__ void count(const unsigned *values, unsigned *counters, unsigned long long *wide, float *real) {
    __shared__ unsigned subtotal;
    unsigned own = values[blockIdx.x * BLOCK + threadIdx.x];
    subtotal = 0;
    __syncthreads();
    atomicAdd(&subtotal, own);
    atomicAdd(&counters[SUM], own);
    atomicMax(&counters[LARGEST], own);
    atomicXor(&counters[BITS], own);
    atomicAdd(&counters[TICKET_SUM], atomicAdd(&counters[TICKETS], 1));
    for (unsigned guess = 0, found; (found = atomicCAS(&counters[SWAPPED], guess, guess + own % 7)) != guess;)
        guess = found;
    atomicAdd(wide, 1000ull * own);
    atomicAdd(real, own % 16);
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(&counters[SHARED_SUM], subtotal);
}

template <class Expected>
void check_kernel(const char *name, void (*kernel)(const unsigned *, unsigned *), const unsigned *values, Expected at) {
    unsigned expected[COUNT], blank[COUNT] = {};
    for (int index = 0; index < COUNT; index++)
        expected[index] = at(index);
    unsigned *results = on_card(blank, COUNT);
    kernel<<<BLOCKS, BLOCK, BLOCK>>>(on_card(values, COUNT), results);
    report(name, results, expected, COUNT);
}

inline void check_atomics(const unsigned *values) {
    unsigned expected[COUNTERS] = {}, *counters = on_card(expected, COUNTERS);
    unsigned long long expected_wide = 0, *wide = on_card(&expected_wide, 1);
    float expected_real = 0, *real = on_card(&expected_real, 1);
    count<<<BLOCKS, BLOCK>>>(on_card(values, COUNT), counters, wide, real);
    for (int index = 0; index < COUNT; index++) {
        unsigned own = values[index];
        expected[SHARED_SUM] = expected[SUM] += own;
        expected[LARGEST] = own > expected[LARGEST] ? own : expected[LARGEST];
        expected[BITS] ^= own;
        expected[SWAPPED] += own % 7;
        expected[TICKET_SUM] += expected[TICKETS]++;
        expected_wide += 1000ull * own;
        expected_real += own % 16;
    }
    report("atomics", counters, expected, COUNTERS);
    report("wide atomics", wide, &expected_wide, 1);
    report("real atomics", real, &expected_real, 1);
}

inline void check_cooperation(int width) {
    unsigned values[COUNT];
    for (unsigned &value : values)
        value = random_bits();
    check_kernel("shared memory and barriers", sum_each_block, values, [&](int index) {
        const unsigned *block = values + index / BLOCK * BLOCK;
        unsigned sum = uint8_t(block[BLOCK - 1 - index % BLOCK]);
        for (int other = 0; other < BLOCK; other++)
            sum += block[other];
        return sum;
    });
    check_kernel("shuffles", shuffle, values, [&](int index) {
        const unsigned lane = index % width, *wave = values + index - lane;
        return wave[wave[lane] % width] + 3 * wave[lane ^ 5] + 7 * wave[lane + 3 < width ? lane + 3 : lane] +
               11 * wave[0];
    });
    check_kernel("shifted rows", shift_rows, values, [&](int index) { return index % 16 < 2 ? 9 : values[index - 2]; });
    check_kernel("ballots", vote, values, [&](int index) {
        uint64_t odd = 0;
        for (int lane = 0; lane < width; lane++)
            odd |= uint64_t(values[index / width * width + lane] % 2) << lane;
        return odd + 3 * (odd >> 32);
    });
    check_atomics(values);
}
