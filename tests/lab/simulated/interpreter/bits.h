// Operations on bits that scalar and vector instructions share.
#pragma once
#include <bit>
#include <type_traits>

#include "instruction.h"

template <class T> T low_bits(u32 count) { return count >= 8 * sizeof(T) ? ~T(0) : (T(1) << count) - 1; }

// Sign-extended if T is signed.
template <class T> T bit_field(T value, u32 first, u32 count) {
    constexpr u32 width = 8 * sizeof(T);
    if (count == 0)
        return 0;
    if (first + count >= width)
        return value >> first;
    return T(std::make_unsigned_t<T>(value) << (width - first - count)) >> (width - count);
}

template <class T> T reversed(T value) {
    T result = 0;
    for (u32 bit = 0; bit < 8 * sizeof(T); bit++, value >>= 1)
        result = result << 1 | (value & 1);
    return result;
}

// These give -1 if there is no such bit.
template <class T> i32 first_one_from_bottom(T value) { return value ? std::countr_zero(value) : -1; }
template <class T> i32 first_one_from_top(T value) { return value ? std::countl_zero(value) : -1; }
template <class T> i32 first_unlike_sign(T value) {
    return first_one_from_top(std::make_unsigned_t<T>(value < 0 ? ~value : value));
}
