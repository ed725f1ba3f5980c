// The card's view of the process's memory, for the length of one kernel.
#pragma once
#include "../launch.h"
#include "instruction.h"

// Thrown at what a real card would stop at too.
using Fault = outcome;

class Memory {
  public:
    explicit Memory(const launch &launch) : find_region(launch.find_region) {}

    // Where the process has this address, or null if the runtime allocated nothing there.
    u8 *find(u64 address) {
        if (address - last.start >= last.size && !switch_to(address))
            return nullptr;
        return last.host + (address - last.start);
    }

    u8 *at(u64 address, u32 bytes) {
        u8 *found = find(address);
        if (!found)
            throw Fault{MEMORY_FAULT, address};
        // The bytes may run on into a neighbouring allocation.
        if (bytes > bytes_from(address) && find(address + bytes - 1) != found + bytes - 1)
            throw Fault{MEMORY_FAULT, address + bytes - 1};
        return found;
    }

    // How much is left of the allocation in which this address was just found.
    u64 bytes_from(u64 address) const { return last.start + last.size - address; }

  private:
    [[gnu::noinline]] bool switch_to(u64 address) {
        for (const region &each : known)
            if (address - each.start < each.size) {
                last = each;
                return true;
            }
        if (!find_region(address, &last))
            return false;
        known.push_back(last);
        return true;
    }

    bool (*find_region)(u64, region *);
    region last{};
    std::vector<region> known;
};
