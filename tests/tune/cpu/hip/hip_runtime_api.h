// A stand-in for the little of HIP that the tuner uses, in the CPU's memory.
#include <cstdlib>
#include <cstring>

enum { hipMemcpyHostToDevice, hipMemcpyDeviceToHost };
inline int hipMalloc(void **pointer, size_t size) { return !(*pointer = std::malloc(size)); }
inline int hipMemcpy(void *to, const void *from, size_t size, int) { return !std::memcpy(to, from, size); }
inline int hipDeviceSynchronize() { return 0; }
