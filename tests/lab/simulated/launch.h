/* What the driver hands to the interpreter for one kernel, and what it gets back. Both C and C++ read this. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Flat addresses in these windows of 4 GiB mean the workgroup's shared memory and the lane's private memory. */
#define SHARED_APERTURE (1ULL << 48)
#define PRIVATE_APERTURE (1ULL << 49)

/* The AQL packet that starts a kernel. Other kinds of packet have the same size, header and completion signal. */
struct packet {
    uint16_t header, setup, workgroup[3], reserved;
    uint32_t grid[3], private_bytes, shared_bytes;
    uint64_t descriptor, arguments, reserved_too;
    struct signal *completion;
};

/* An allocation: where the card sees it, and where the process does. The two differ for pinned host memory. */
struct region {
    uint64_t start, size;
    uint8_t *host;
};

struct launch {
    const struct packet *packet;
    uint64_t queue, index;
    const char *target, *kernel;
    bool (*find_region)(uint64_t address, struct region *found);
};

enum ending { FINISHED, ILLEGAL_INSTRUCTION, MEMORY_FAULT, TRAPPED };

struct outcome {
    enum ending ending;
    uint64_t address;
};
