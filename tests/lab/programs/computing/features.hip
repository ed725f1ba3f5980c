// Checks what ordinary kernels do against the CPU, on every card that it sees. Build it with -ffp-contract=off.
#include "arithmetic.h"
#include "cooperation.h"
#include "storage.h"

int main() {
    int cards;
    HIP(hipGetDeviceCount(&cards));
    for (int card = 0; card < cards; card++) {
        int width;
        HIP(hipSetDevice(card));
        HIP(hipDeviceGetAttribute(&width, hipDeviceAttributeWarpSize, card));
        check_arithmetic();
        check_cooperation(width);
        check_storage();
    }
}
