// Vector instructions on floating-point numbers.
//
// Denormal numbers are always kept, and what a card approximates, such as a reciprocal, is as exact as the CPU's.
#include <cmath>
#include <limits>
#include <numbers>

#include "lanewise.h"

namespace {

// The C library has no functions of halves.
template <class T> using Widened = std::conditional_t<sizeof(T) == 2, double, T>;
template <class T> Widened<T> widen(T value) { return value; }

// A number wins over a NaN, and -0 is less than +0.
template <class T> T smaller(T a, T b) { return b != b || a < b || (a == b && std::signbit(widen(a))) ? a : b; }
template <class T> T larger(T a, T b) { return b != b || a > b || (a == b && !std::signbit(widen(a))) ? a : b; }

template <class Integer, class T> Integer truncated(T value) {
    using Limits = std::numeric_limits<Integer>;
    const double wide = value;
    return wide != wide ? 0 : wide <= Limits::min() ? Limits::min() : wide >= Limits::max() ? Limits::max() : wide;
}

template <class T> i32 exponent_of(T value) {
    int exponent = 0;
    if (std::isfinite(value))
        std::frexp(value, &exponent);
    return exponent;
}

template <class T> T mantissa_of(T value) { return std::ldexp(value, -exponent_of(value)); }

template <class T> T fraction_of(T value) {
    const T below_one = from_bits<T>(to_bits(T(1)) - 1), fraction = widen(value) - std::floor(widen(value));
    return fraction > below_one ? below_one : fraction;
}

f16 half_towards_zero(float value) {
    const f16 nearest = value;
    return std::fabs(float(nearest)) > std::fabs(value) ? from_bits<f16>(to_bits(nearest) - 1) : nearest;
}

float dot_of_halves(u32 a, u32 b, float sum) {
    auto product = [&](int shift) { return double(from_bits<f16>(a >> shift)) * double(from_bits<f16>(b >> shift)); };
    return product(0) + product(16) + sum;
}

// A division is a reciprocal that multiply-adds refine. These three steps keep that within the range of the type.
template <class T> struct Division {
    static constexpr int SCALE = sizeof(T) == 4 ? 64 : 128, WIDEST_GAP = sizeof(T) == 4 ? 96 : 768;
    using Limits = std::numeric_limits<T>;

    // Scales the numerator or the denominator. The flag says that only one is, so that the quotient is off.
    static Flagged<T> scale(T value, T denominator, T numerator) {
        if (numerator == 0 || denominator == 0)
            return {Limits::quiet_NaN(), false};
        auto is_tiny = [](long double exact) { return std::fabs(exact) < Limits::min(); };
        const bool tiny_reciprocal = is_tiny(1.0L / denominator);
        const bool tiny_quotient = is_tiny(static_cast<long double>(numerator) / denominator);
        const T up = std::ldexp(value, SCALE), down = std::ldexp(value, -SCALE);
        if (exponent_of(numerator) - exponent_of(denominator) >= WIDEST_GAP)
            return {value == denominator ? up : value, true};
        if (is_tiny(denominator))
            return {up, false};
        if (tiny_reciprocal)
            return {!tiny_quotient || value == denominator ? down : value, tiny_quotient};
        if (tiny_quotient)
            return {value == numerator ? up : value, true};
        return {exponent_of(numerator) < Limits::min_exponent + Limits::digits ? up : value, false};
    }

    static T last_step(T a, T b, T quotient, bool scaled) {
        if (!scaled)
            return std::fma(a, b, quotient);
        return std::ldexp(std::fmal(a, b, quotient), std::fabs(quotient) >= 1 ? SCALE : -SCALE);
    }

    static T fix_up(T quotient, T denominator, T numerator) {
        if (!std::isfinite(numerator) || !std::isfinite(denominator) || numerator == 0 || denominator == 0)
            return numerator / denominator;
        const int gap = exponent_of(numerator) - exponent_of(denominator);
        const bool vanishes = gap < Limits::min_exponent - Limits::digits - 1;
        const T size = vanishes ? 0 : std::isfinite(quotient) ? std::fabs(quotient) : Limits::infinity();
        return std::signbit(numerator) == std::signbit(denominator) ? size : -size;
    }
};

// These two go by the name without its type.
template <class T> Run division(std::string_view name) {
    static const auto &table = *new Table<Run>{
        {"v_div_scale", lanewise([](T a, T b, T c) { return Division<T>::scale(a, b, c); })},
        {"v_div_fmas", lanewise([](T a, T b, T c, bool scaled) { return Division<T>::last_step(a, b, c, scaled); })},
        {"v_div_fixup", lanewise([](T a, T b, T c) { return Division<T>::fix_up(a, b, c); })},
    };
    return table[name];
}

template <class T> Run arithmetic(std::string_view name) {
    using Exponent = std::conditional_t<sizeof(T) == 2, i16, i32>;
    static const auto &table = *new Table<Run>{
        {"v_add", lanewise([](T a, T b) { return T(a + b); })},
        {"v_sub", lanewise([](T a, T b) { return T(a - b); })},
        {"v_subrev", lanewise([](T a, T b) { return T(b - a); })},
        {"v_mul", lanewise([](T a, T b) { return T(a * b); })},
        {"v_mad v_mac v_madak v_madmk v_mad_legacy", lanewise([](T a, T b, T c) { return T(T(a * b) + c); })},
        {"v_fma v_fmac v_fmaak v_fmamk",
         lanewise([](T a, T b, T c) { return T(std::fma(widen(a), widen(b), widen(c))); })},
        {"v_min v_min_num", lanewise([](T a, T b) { return smaller(a, b); })},
        {"v_max v_max_num", lanewise([](T a, T b) { return larger(a, b); })},
        {"v_min3 v_min3_num", lanewise([](T a, T b, T c) { return smaller(smaller(a, b), c); })},
        {"v_max3 v_max3_num", lanewise([](T a, T b, T c) { return larger(larger(a, b), c); })},
        {"v_minmax v_minmax_num", lanewise([](T a, T b, T c) { return larger(smaller(a, b), c); })},
        {"v_maxmin v_maxmin_num", lanewise([](T a, T b, T c) { return smaller(larger(a, b), c); })},
        {"v_med3 v_med3_num", lanewise([](T a, T b, T c) {
             const bool unordered = a != a || b != b || c != c;
             return unordered ? smaller(smaller(a, b), c) : larger(smaller(a, b), smaller(larger(a, b), c));
         })},
        {"v_trunc", lanewise([](T a) { return T(std::trunc(widen(a))); })},
        {"v_floor", lanewise([](T a) { return T(std::floor(widen(a))); })},
        {"v_ceil", lanewise([](T a) { return T(std::ceil(widen(a))); })},
        {"v_rndne", lanewise([](T a) { return T(std::nearbyint(widen(a))); })},
        {"v_fract", lanewise([](T a) { return fraction_of(a); })},
        {"v_rcp v_rcp_iflag", lanewise([](T a) { return T(1 / widen(a)); })},
        {"v_sqrt", lanewise([](T a) { return T(std::sqrt(widen(a))); })},
        {"v_rsq", lanewise([](T a) { return T(1 / std::sqrt(double(a))); })},
        {"v_exp", lanewise([](T a) { return T(std::exp2(widen(a))); })},
        {"v_log", lanewise([](T a) { return T(std::log2(widen(a))); })},
        {"v_sin", lanewise([](T a) { return T(std::sin(2 * std::numbers::pi * double(a))); })},
        {"v_cos", lanewise([](T a) { return T(std::cos(2 * std::numbers::pi * double(a))); })},
        {"v_ldexp", lanewise([](T a, Exponent b) { return T(std::ldexp(widen(a), b)); })},
        {"v_frexp_mant", lanewise([](T a) { return T(mantissa_of(widen(a))); })},
        {"v_frexp_exp_i32 v_frexp_exp_i16", lanewise([](T a) { return Exponent(exponent_of(widen(a))); })},
    };
    if constexpr (sizeof(T) > 2)
        if (Run run = division<T>(name))
            return run;
    return table[name];
}

template <class To, class From> Run conversion() {
    if constexpr (std::is_integral_v<To>)
        return lanewise([](From a) { return truncated<To>(a); });
    else
        return lanewise([](From a) { return To(a); });
}

} // namespace

Run real_operation(std::string_view name) {
    static const auto &table = *new Table<Run>{
        {"v_cvt_f32_i32", conversion<float, i32>()},
        {"v_cvt_f32_u32", conversion<float, u32>()},
        {"v_cvt_f32_f16", conversion<float, f16>()},
        {"v_cvt_f32_f64", conversion<float, double>()},
        {"v_cvt_f64_i32", conversion<double, i32>()},
        {"v_cvt_f64_u32", conversion<double, u32>()},
        {"v_cvt_f64_f32", conversion<double, float>()},
        {"v_cvt_f16_i16", conversion<f16, i16>()},
        {"v_cvt_f16_u16", conversion<f16, u16>()},
        {"v_cvt_f16_f32", conversion<f16, float>()},
        {"v_cvt_i32_f32", conversion<i32, float>()},
        {"v_cvt_u32_f32", conversion<u32, float>()},
        {"v_cvt_i32_f64", conversion<i32, double>()},
        {"v_cvt_u32_f64", conversion<u32, double>()},
        {"v_cvt_i16_f16", conversion<i16, f16>()},
        {"v_cvt_u16_f16", conversion<u16, f16>()},
        {"v_cvt_flr_i32_f32 v_cvt_floor_i32_f32", lanewise([](float a) { return truncated<i32>(std::floor(a)); })},
        {"v_cvt_f32_ubyte0", lanewise([](u32 a) { return float(u8(a)); })},
        {"v_cvt_f32_ubyte1", lanewise([](u32 a) { return float(u8(a >> 8)); })},
        {"v_cvt_f32_ubyte2", lanewise([](u32 a) { return float(u8(a >> 16)); })},
        {"v_cvt_f32_ubyte3", lanewise([](u32 a) { return float(u8(a >> 24)); })},
        {"v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32", lanewise([](float a, float b) {
             return to_bits(half_towards_zero(a)) | u32(to_bits(half_towards_zero(b))) << 16;
         })},
        {"v_dot2_f32_f16 v_dot2c_f32_f16 v_dot2acc_f32_f16",
         lanewise([](u32 a, u32 b, float c) { return dot_of_halves(a, b, c); })},
    };
    if (Run run = table[name])
        return run;
    static const auto &types = *new Table<Run (*)(std::string_view)>{
        {"_f16", arithmetic<f16>}, {"_f32", arithmetic<float>}, {"_f64", arithmetic<double>},
    };
    const size_t type = name.rfind('_');
    auto find = types[name.substr(type)];
    return find ? find(name.substr(0, type)) : nullptr;
}
