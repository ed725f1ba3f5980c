// Lists devices under ggml's names, and has a kernel so that it holds code for a card.
#include <hip/hip_runtime.h>
#include <stdio.h>

__global__ void clear(int *value) { *value = 0; }

void list_devices() {
    hipDeviceProp_t properties;
    for (int device = 0; hipGetDeviceProperties(&properties, device) == hipSuccess; device++)
        printf("ROCm%d: %s\n", device, properties.gcnArchName);
}
