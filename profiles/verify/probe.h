/* What the probes share. Usage: PROBE PCI_SLOT NTH SIZE...
 *
 * It takes the NTH device whose PCI address starts with PCI_SLOT, and prints for each size "compared SIZE WRONG TOTAL",
 * with the name of the part after it if the probe has several.
 * Every right value is a whole number that a float holds exactly, and greater than any input. So nothing passes by
 * rounding, by being left at zero, or by an input left in a buffer. Exit status 0 says only that every call reported
 * success.
 */
#include <hip/hip_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HIP(call) require_hip(call, #call)

static void compare_at(int size);

static void require_hip(hipError_t status, const char *call) {
    if (status == hipSuccess)
        return;
    fprintf(stderr, "error: %.*s: %s\n", (int)strcspn(call, "("), call, hipGetErrorName(status));
    exit(1);
}

static float *zeros(size_t count) {
    float *values = (float *)calloc(count, sizeof(float));
    if (!values)
        abort();
    return values;
}

/* From 1 to 8, in no pattern that would hide a tile which was swapped with another. */
static float *scattered(size_t count, unsigned seed) {
    float *values = zeros(count);
    for (size_t index = 0; index < count; index++) {
        seed = seed * 1664525u + 1013904223u;
        values[index] = (float)(1 + (seed >> 29));
    }
    return values;
}

static void *bytes_on_device(const void *values, size_t bytes) {
    void *copy;
    HIP(hipMalloc(&copy, bytes));
    HIP(hipMemcpy(copy, values, bytes, hipMemcpyHostToDevice));
    return copy;
}

static float *on_device(const float *values, size_t count) {
    return (float *)bytes_on_device(values, count * sizeof(float));
}

static void print_comparison(int size, size_t wrong, size_t count, const char *part) {
    printf("compared %d %zu %zu %s\n", size, wrong, count, part);
    fflush(stdout);
}

static void report(int size, const float *device, const float *expected, size_t count, const char *part) {
    float *got = zeros(count);
    size_t wrong = 0;
    HIP(hipDeviceSynchronize());
    HIP(hipMemcpy(got, device, count * sizeof(float), hipMemcpyDeviceToHost));
    for (size_t index = 0; index < count; index++)
        wrong += got[index] != expected[index];
    print_comparison(size, wrong, count, part);
}

static void choose_device(const char *slot, int nth) {
    int count;
    char address[64];
    HIP(hipGetDeviceCount(&count));
    for (int device = 0; device < count; device++) {
        HIP(hipDeviceGetPCIBusId(address, sizeof address, device));
        if (!strncmp(address, slot, strlen(slot)) && nth-- == 0) {
            HIP(hipSetDevice(device));
            return;
        }
    }
    fprintf(stderr, "error: HIP does not list this card\n");
    exit(1);
}

int main(int count, char **arguments) {
    if (count < 4)
        return 2;
    choose_device(arguments[1], atoi(arguments[2]));
    for (int index = 3; index < count; index++)
        compare_at(atoi(arguments[index]));
    return 0;
}
