// The state of one wave of 32 or 64 lanes, and reading and writing its operands.
#pragma once
#include <bit>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

#include "memory.h"

constexpr int MAX_LANES = 64;
// In the last word of a buffer's description: each lane has its own part. It marks the buffer of private memory.
constexpr u32 BUFFER_PER_LANE = 1 << 23;

// How an instruction reads or writes an operand. A Mask has one bit for each lane.
enum class Type { Mask, Bits16, Bits32, Bits64, Signed64, Half, Float, Double };

template <class T> constexpr Type type_of() {
    if (std::is_same_v<T, bool>)
        return Type::Mask;
    if (std::is_same_v<T, f16>)
        return Type::Half;
    if (std::is_floating_point_v<T>)
        return sizeof(T) == 4 ? Type::Float : Type::Double;
    if (sizeof(T) == 8)
        return std::is_signed_v<T> ? Type::Signed64 : Type::Bits64;
    return sizeof(T) == 4 ? Type::Bits32 : Type::Bits16;
}

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, u64, std::conditional_t<sizeof(T) == 4, u32, u16>>;

template <class T> T from_bits(u64 bits) { return std::bit_cast<T>(BitsOf<T>(bits)); }
template <class T> BitsOf<T> to_bits(T value) { return std::bit_cast<BitsOf<T>>(value); }

struct alignas(64) Register {
    u32 lanes[MAX_LANES];

    u32 &operator[](int lane) { return lanes[lane]; }
    u32 operator[](int lane) const { return lanes[lane]; }
};

struct Wave {
    // While Indexing, M0 is added to the numbers of vector registers.
    enum State { Running, Indexing, Sleeping, AtBarrier, Ended };

    State state;
    int width;
    u64 all_lanes;
    // The address of the next instruction.
    u64 pc;
    bool scc;
    u32 scalars[SCALAR_REGISTERS];
    Memory *memory;
    std::span<u8> shared;
    // The private memory of all lanes, one after the other.
    u8 *scratch;
    u32 scratch_per_lane;
    Register vectors[VECTOR_REGISTERS];

    u64 pair(int index) const { return scalars[index] | u64(scalars[index + 1]) << 32; }
    u64 active() const { return pair(EXEC) & all_lanes; }
    bool is_active(int lane) const { return active() >> lane & 1; }

    void set_active(u64 lanes) {
        scalars[EXEC] = lanes;
        if (width == 64)
            scalars[EXEC + 1] = lanes >> 32;
    }

    // An operand that is the same for all lanes.
    u64 read(const Operand &operand, Type type = Type::Bits64) const {
        if (operand.kind != Operand::Scalar)
            return constant(operand, type);
        return operand.words == 1 ? scalars[operand.index] : pair(operand.index);
    }

    void write(const Operand &operand, u64 value) {
        if (operand.kind != Operand::Scalar)
            return;
        scalars[operand.index] = value;
        if (operand.words > 1)
            scalars[operand.index + 1] = value >> 32;
    }

    // Any source for every lane, with its modifiers applied. A 64-bit type fills two registers.
    void read_lanes(const Operand &, Type, Register *values) const;
    // Writes the active lanes, with the destination's modifiers applied to `values` on the way.
    void write_lanes(const Operand &, Type, Register *values);

  private:
    u64 constant(const Operand &, Type) const;
};

// In blocks of a fixed length, which the compiler turns into vector code. No lane may depend on another.
template <class Body> [[gnu::always_inline]] inline void each_lane(int width, Body body) {
    int first = 0;
    do {
#pragma GCC ivdep
#pragma GCC unroll 4
        for (int lane = 0; lane < 32; lane++)
            body(first + lane);
    } while ((first += 32) < width);
}

template <class Body> void each_active_lane(const Wave &wave, Body body) {
    for (u64 left = wave.active(); left; left &= left - 1)
        body(std::countr_zero(left));
}
