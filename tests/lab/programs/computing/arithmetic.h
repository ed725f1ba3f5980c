// Integers and floating-point numbers of 32 and 64 bits, with the values at the edges of their ranges.
#pragma once
#include "compare.h"

// Of every length, so that quotients and carries vary.
template <class T> T any_integer() {
    T value = T(random_bits()) >> random_bits() % (8 * sizeof(T));
    return random_bits() % 4 ? value : -value;
}

// Far enough from the smallest numbers that nothing is denormal, which only some cards would flush to zero.
template <class T> T any_real() {
    const T special[] = {0, -T(0), 1, -1, 0.5, 2.5, INFINITY, -INFINITY, NAN};
    if (random_bits() % 8 == 0)
        return special[random_bits() % (sizeof special / sizeof *special)];
    return ldexp(T(int64_t(random_bits())), int(random_bits() % 48) - 87);
}

// Quotients of these overflow, vanish, and need every kind of scaling on the way.
inline double any_double_at_all() { return __builtin_bit_cast(double, random_bits()); }

template <class T> BOTH T steps_to_one(T value) {
    T steps = 0;
    for (value = value % 100 + 1; value != 1; steps++)
        value = value % 2 ? 3 * value + 1 : value / 2;
    return steps;
}

template <class T, class Signed> void check_integers() {
    constexpr int bits = 8 * sizeof(T);
    const auto draw = any_integer<T>;
    CHECK("integer sums and products", draw, a * b + c - (a ^ 0x12345) * 77 - (b & 0xffff) * (c & 0xfff));
    CHECK("integer division", draw, a / (b | 1) + 3 * (c % (a | 1)) + b / 7);
    CHECK("signed division", draw, T(Signed(a | 1) / Signed(b | 1)) + 3 * T(Signed(c | 1) % Signed(a | 1)));
    CHECK("shifts", draw, (a << b % bits) ^ (b >> c % bits) ^ T(Signed(c) >> a % bits) ^ (a >> 5 & 0x7f) ^ (~b & c));
    CHECK("counting bits", draw, __builtin_popcountll(a) + 100 * __builtin_clzll(b | 1) + 9 * __builtin_ctzll(c | 512));
    CHECK("integer comparisons", draw, (a < b ? a : c) + (Signed(b) > Signed(c) ? b : c) + (a > c ? a - c : 0));
    CHECK("narrow integers", draw, T(int8_t(a) * int16_t(b >> 8)) + uint8_t(a + c) + uint16_t(c) / (uint8_t(b) | 1));
    CHECK("diverging loops", draw, steps_to_one(a));
}

template <class T> void check_reals() {
    const auto draw = any_real<T>;
    CHECK("real sums and products", draw, (a + b) * -c - fabs(a) * T(100));
    // What is left is the rounding error of the product, which is 0 unless the operation is fused.
    CHECK("fused multiply-add", draw, fma(a, b, -(a * b)));
    CHECK("real division", draw, a / b);
    CHECK("rounding", draw, floor(a) + 3 * ceil(b) + 5 * trunc(c) + 7 * rint(a));
    CHECK("real comparisons", draw, (a < b) + 2 * (b >= c) + 4 * (a != c) + 8 * !(a > c) + 16 * __builtin_isinf(b));
    CHECK("extremes", draw, fmin(a, b) + fmax(b, c) + 1);
    CHECK("conversions", draw, fabs(a) < T(1e6) ? T(int(a)) + T(unsigned(fabs(a))) + T(int64_t(a * T(1e9))) : b);
}

inline void check_arithmetic() {
    check_integers<uint32_t, int32_t>();
    check_integers<uint64_t, int64_t>();
    check_reals<float>();
    check_reals<double>();
    using T = double;
    CHECK("division of any doubles", any_double_at_all, a / b);
    CHECK("single and double precision", any_real<T>, float(a) * float(b) + c);
    CHECK("half precision", any_real<T>, float(_Float16(float(a))) + b);
    // The roots of squares are exact, so these hold however closely a compiler approximates the others.
    CHECK("square roots", any_real<T>, sqrt(T(float(a)) * T(float(a))));
    CHECK("single square roots", any_real<T>, fabs(a) < 4000 ? sqrtf(float(int(a) * int(a))) : b);
}
