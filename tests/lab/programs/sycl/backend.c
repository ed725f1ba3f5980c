#include <stdio.h>

int hipDeviceGetName(char *name, int size, int device);

void list_devices(void) {
    char name[256];
    puts("Loaded backend 0: HIP");
    for (int device = 0; hipDeviceGetName(name, sizeof name, device) == 0; device++)
        printf("  Found device: %s\n", name);
}
