// Turns addresses in shared, private, global and buffer memory into places in the process.
#include "places.h"

namespace {

u32 within(u64 offset, u32 bytes, u64 limit) {
    return offset + bytes <= limit ? bytes : offset < limit ? (limit - offset) / 4 * 4 : 0;
}

u8 *private_place(const Wave &wave, int lane, u32 offset, u32 bytes) {
    if (u64(offset) + bytes > wave.scratch_per_lane)
        throw Fault{MEMORY_FAULT, PRIVATE_APERTURE + offset};
    return wave.scratch + size_t(lane) * wave.scratch_per_lane + offset;
}

// Adds what each lane has in this operand to the address that all have in common.
void own_addresses(const Wave &wave, const Operand &operand, u64 common, u64 *addresses) {
    const Register *own = &wave.vectors[operand.index];
    if (operand.kind != Operand::Vector)
        each_lane(wave.width, [&](int lane) { addresses[lane] = common; });
    else if (operand.words == 1)
        each_lane(wave.width, [&](int lane) { addresses[lane] = common + own[0][lane]; });
    else
        each_lane(wave.width, [&](int lane) { addresses[lane] = common + (own[0][lane] | u64(own[1][lane]) << 32); });
}

// The usual case, which needs no look-up for each lane: all are within one stretch of memory. `stretch_from` gives the
// bytes from an address to the end of its stretch.
template <class Finder>
bool locate_together(const Wave &wave, const u64 *addresses, u32 bytes, Places &places, Finder stretch_from) {
    const u64 active = wave.active(), any = addresses[std::countr_zero(active)];
    u64 lowest = any, highest = any;
    each_lane(wave.width, [&](int lane) {
        const u64 address = active >> lane & 1 ? addresses[lane] : any;
        lowest = address < lowest ? address : lowest;
        highest = address > highest ? address : highest;
    });
    const std::span<u8> stretch = stretch_from(lowest);
    if (stretch.size() < bytes || highest - lowest > stretch.size() - bytes)
        return false;
    each_lane(wave.width, [&, start = stretch.data()](int lane) {
        places.set(lane, start + (addresses[lane] - lowest), (active >> lane & 1) * bytes);
    });
    return true;
}

std::span<u8> allocation_from(Memory &memory, u64 address, u64 limit = ~u64(0)) {
    u8 *start = memory.find(address);
    return {start, start ? std::min(memory.bytes_from(address), limit) : 0};
}

void locate_in_buffer(Wave &wave, const Instruction &instruction, i64 offset, u32 bytes, Places &places) {
    const u32 *buffer = &wave.scalars[instruction.sources[BASE].index];
    const u64 base = buffer[0] | u64(buffer[1] & 0xffff) << 32;
    const u32 stride = buffer[1] >> 16 & 0x3fff, size = buffer[2], common = wave.read(instruction.sources[EXTRA]);
    if (stride)
        throw NotModelled{"a buffer with a stride"};
    // In private memory the scalar offset counts the bytes of all lanes together.
    const bool is_private = buffer[3] & BUFFER_PER_LANE;
    u64 offsets[MAX_LANES];
    own_addresses(wave, instruction.sources[ADDRESS], offset + (is_private ? common / wave.width : common), offsets);
    auto stretch_from = [&](u64 start) {
        return start < size ? allocation_from(*wave.memory, base + start, size - start) : std::span<u8>();
    };
    if (!is_private && locate_together(wave, offsets, bytes, places, stretch_from))
        return;
    each_active_lane(wave, [&](int lane) {
        if (is_private)
            places.set(lane, private_place(wave, lane, offsets[lane], bytes), bytes);
        else if (u32 count = within(offsets[lane], bytes, size))
            places.set(lane, wave.memory->at(base + offsets[lane], count), count);
    });
}

} // namespace

void locate(Wave &wave, const Instruction &instruction, i64 offset, u32 bytes, Places &places) {
    const Space space = Space(instruction.settings[SPACE]);
    memset(places.bytes, 0, sizeof places.bytes);
    if (!wave.active())
        return;
    if (space == Buffer)
        return locate_in_buffer(wave, instruction, offset, bytes, places);
    u64 addresses[MAX_LANES];
    own_addresses(wave, instruction.sources[ADDRESS], wave.read(instruction.sources[BASE]) + offset, addresses);
    auto stretch_from = [&](u64 start) {
        if (space == Shared)
            return wave.shared.subspan(std::min(start, wave.shared.size()));
        return space == Private || start >= SHARED_APERTURE ? std::span<u8>() : allocation_from(*wave.memory, start);
    };
    if (locate_together(wave, addresses, bytes, places, stretch_from))
        return;
    each_active_lane(wave, [&](int lane) {
        const u64 address = addresses[lane], aperture = space == Flat ? address >> 32 << 32 : 0;
        if (space == Shared || aperture == SHARED_APERTURE)
            places.set(lane, wave.shared.data() + u32(address), within(u32(address), bytes, wave.shared.size()));
        else if (space == Private || aperture == PRIVATE_APERTURE)
            places.set(lane, private_place(wave, lane, address, bytes), bytes);
        else
            places.set(lane, wave.memory->at(address, bytes), bytes);
    });
}
