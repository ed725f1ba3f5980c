// Where in the process each lane of a memory instruction reads or writes.
#pragma once
#include "wave.h"

// How an access uses an instruction's `sources` and `settings`.
enum { ADDRESS, DATA, BASE, EXTRA };
enum { OFFSET, SPACE, SECOND_OFFSET };
enum Space { Shared, Private, Global, Flat, Buffer };

// Shared memory and buffers have bounds, beyond which a load gives 0 and a store does nothing.
struct Places {
    u8 *start[MAX_LANES];
    // How many of the lane's bytes are within bounds. None are for an inactive lane.
    u32 bytes[MAX_LANES];

    void set(int lane, u8 *place, u32 count) {
        start[lane] = place;
        bytes[lane] = count;
    }
};

void locate(Wave &, const Instruction &, i64 offset, u32 bytes, Places &);
