// Runs the one kernel that its argument names. Only "sound" should come to an end.
#include "compare.h"

__global__ void sound(float *value) { *value = fmaf(*value, *value, 1); }

// No card has an instruction with this encoding.
__global__ void illegal(float *) { asm volatile(".long 0xffffffff, 0xffffffff"); }

// Every card has this one, which is of use only to graphics.
__global__ void unmodelled(float *value) { asm volatile("v_cubeid_f32 %0, %0, %0, %0" : "+v"(*value)); }

__global__ void stray(float *value) { value[1ull << 38] = 1; }

__global__ void trap(float *) { __builtin_trap(); }

int main(int, char **arguments) {
    const struct {
        const char *name;
        void (*kernel)(float *);
    } kernels[] = {
        {"sound", sound}, {"illegal", illegal}, {"unmodelled", unmodelled}, {"stray", stray}, {"trap", trap},
    };
    const float start = 3, expected = start * start + 1;
    float *value = on_card(&start, 1);
    for (auto each : kernels)
        if (!strcmp(each.name, arguments[1]))
            each.kernel<<<1, 1>>>(value);
    report(arguments[1], value, &expected, 1);
}
