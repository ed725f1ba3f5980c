/* A kernel of our own, over SIZE blocks. */
#include "probe.h"

#define BLOCK 256

__global__ void multiply_and_add(const float *left, const float *right, float *result) {
    unsigned index = blockIdx.x * BLOCK + threadIdx.x;
    result[index] = left[index] * right[index] + (float)(8 + index % 1000);
}

static void compare_at(int size) {
    size_t count = (size_t)size * BLOCK;
    float *left = scattered(count, 1), *right = scattered(count, 2), *expected = zeros(count);
    float *device_left = on_device(left, count), *device_right = on_device(right, count);
    float *result = on_device(expected, count);
    hipLaunchKernelGGL(multiply_and_add, size, BLOCK, 0, 0, device_left, device_right, result);
    HIP(hipGetLastError());
    for (size_t index = 0; index < count; index++)
        expected[index] = left[index] * right[index] + (float)(8 + index % 1000);
    report(size, result, expected, count, "");
}
