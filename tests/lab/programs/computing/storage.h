// Private memory, calls, the shape of the grid, and the kernels with which the runtime copies and fills.
#pragma once
#include "compare.h"

// A short array stays in registers that are indexed, and a long one goes to private memory.
template <int length> BOTH unsigned shuffled_array(unsigned a, unsigned b, unsigned c) {
    unsigned array[length];
    for (int index = 0; index < length; index++)
        array[index] = a * index + b;
    array[b % length] = c;
    return array[c % length] + 3 * array[a % length];
}

// The pointer leads into the caller's private memory.
BOTH __attribute__((noinline)) inline void descend(unsigned *total, unsigned depth) {
    unsigned below = depth;
    if (depth)
        descend(&below, depth - 1);
    *total = *total * 31 + below;
}

BOTH inline unsigned after_descent(unsigned start, unsigned depth) {
    descend(&start, depth);
    return start;
}

__global__ void number_the_grid(unsigned *results) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
    results[(z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x] = x + 100 * y + 10000 * z;
}

inline void check_grid() {
    constexpr int width = 2 * 5, height = 3 * 3, count = width * height * 4 * 7;
    unsigned expected[count] = {}, *results = on_card(expected, count);
    number_the_grid<<<dim3(2, 3, 4), dim3(5, 3, 7)>>>(results);
    for (int index = 0; index < count; index++)
        expected[index] = index % width + 100 * (index / width % height) + 10000 * (index / width / height);
    report("three dimensions", results, expected, count);
}

// Large enough that the runtime pins the host's memory, and at odd addresses.
inline void check_copies() {
    constexpr size_t size = 3 << 20, part = 100003, pitch = 1000, rows = 7, row = 33;
    static uint8_t expected[size];
    for (uint8_t &byte : expected)
        byte = random_bits();
    uint8_t *bytes = on_card(expected, size);
    HIP(hipMemset(bytes + 5, 0xab, part));
    memset(expected + 5, 0xab, part);
    HIP(hipMemcpy(bytes + 2 * part + 1, bytes + part / 2, part, hipMemcpyDeviceToDevice));
    memcpy(expected + 2 * part + 1, expected + part / 2, part);
    HIP(hipMemcpy2D(bytes, pitch, bytes + size / 2, row, row, rows, hipMemcpyDeviceToDevice));
    for (size_t index = 0; index < rows; index++)
        memcpy(expected + index * pitch, expected + size / 2 + index * row, row);
    report("copies and fills", bytes, expected, size);
}

inline void check_storage() {
    using T = unsigned;
    T (*draw)() = [] { return T(random_bits()); };
    CHECK("indexed registers", draw, shuffled_array<16>(a, b, c));
    CHECK("private arrays", draw, shuffled_array<100>(a, b, c));
    CHECK("recursive calls", draw, after_descent(a, b % 6));
    check_grid();
    check_copies();
}
