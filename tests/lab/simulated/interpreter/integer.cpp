// Vector instructions on integers and bits.
#include <algorithm>
#include <limits>

#include "bits.h"
#include "lanewise.h"

namespace {

using std::max, std::min;

u32 unsigned24(u32 value) { return value & 0xffffff; }
i64 signed24(u32 value) { return i32(value << 8) >> 8; }

Flagged<u32> add(u32 a, u32 b, bool carry = false) { return {a + b + carry, (u64(a) + b + carry) >> 32 != 0}; }
Flagged<u32> subtract(u32 a, u32 b, bool borrow = false) { return {a - b - borrow, a < u64(b) + borrow}; }

template <class T> T median(T a, T b, T c) { return max(min(a, b), min(max(a, b), c)); }

template <class T> T saturated(i64 exact) {
    return std::clamp<i64>(exact, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

// Each byte of `selectors` picks a byte of the two words, the sign of one of their halves, or a constant.
u32 permute_bytes(u32 high, u32 low, u32 selectors) {
    const u64 bytes = u64(high) << 32 | low;
    u32 result = 0;
    for (int place = 0; place < 32; place += 8) {
        const u8 selector = selectors >> place;
        u8 byte = selector == 12 ? 0 : 0xff;
        if (selector < 8)
            byte = bytes >> 8 * selector;
        else if (selector < 12)
            byte = -(bytes >> (16 * (selector - 8) + 15) & 1);
        result |= u32(byte) << place;
    }
    return result;
}

template <class Byte> u32 dot_of_bytes(u32 a, u32 b, u32 sum) {
    for (int place = 0; place < 32; place += 8)
        sum += Byte(a >> place) * Byte(b >> place);
    return sum;
}

Run bitwise(std::string_view name) {
    static const auto &table = *new Table<Run>{
        {"v_mov_b32", lanewise([](u32 a) { return a; })},
        {"v_mov_b16", lanewise([](u16 a) { return a; })},
        {"v_cndmask_b32", lanewise([](u32 a, u32 b, bool second) { return second ? b : a; })},
        {"v_cndmask_b16", lanewise([](u16 a, u16 b, bool second) { return second ? b : a; })},
        {"v_not_b32 v_not_b16", lanewise([](u32 a) { return ~a; })},
        {"v_and_b32 v_and_b16", lanewise([](u32 a, u32 b) { return a & b; })},
        {"v_or_b32 v_or_b16", lanewise([](u32 a, u32 b) { return a | b; })},
        {"v_xor_b32 v_xor_b16", lanewise([](u32 a, u32 b) { return a ^ b; })},
        {"v_xnor_b32", lanewise([](u32 a, u32 b) { return ~(a ^ b); })},
        {"v_or3_b32", lanewise([](u32 a, u32 b, u32 c) { return a | b | c; })},
        {"v_xor3_b32", lanewise([](u32 a, u32 b, u32 c) { return a ^ b ^ c; })},
        {"v_and_or_b32", lanewise([](u32 a, u32 b, u32 c) { return (a & b) | c; })},
        {"v_bfi_b32", lanewise([](u32 a, u32 b, u32 c) { return (a & b) | (~a & c); })},
        {"v_bfm_b32", lanewise([](u32 a, u32 b) { return low_bits<u32>(a & 31) << (b & 31); })},
        {"v_bfe_u32", lanewise([](u32 a, u32 b, u32 c) { return a >> (b & 31) & low_bits<u32>(c & 31); })},
        {"v_bfe_i32", lanewise([](i32 a, u32 b, u32 c) { return bit_field(a, b & 31, c & 31); })},
        {"v_bfrev_b32", lanewise([](u32 a) { return reversed(a); })},
        {"v_bcnt_u32_b32", lanewise([](u32 a, u32 b) { return std::popcount(a) + b; })},
        {"v_ffbl_b32 v_ctz_i32_b32", lanewise([](u32 a) { return first_one_from_bottom(a); })},
        {"v_ffbh_u32 v_clz_i32_u32", lanewise([](u32 a) { return first_one_from_top(a); })},
        {"v_ffbh_i32 v_cls_i32", lanewise([](i32 a) { return first_unlike_sign(a); })},
        {"v_perm_b32", lanewise([](u32 a, u32 b, u32 c) { return permute_bytes(a, b, c); })},
        {"v_alignbit_b32", lanewise([](u32 a, u32 b, u32 c) { return u32((u64(a) << 32 | b) >> (c & 31)); })},
        {"v_alignbyte_b32", lanewise([](u32 a, u32 b, u32 c) { return u32((u64(a) << 32 | b) >> 8 * (c & 3)); })},
        {"v_pack_b32_f16", lanewise([](u16 a, u16 b) { return a | u32(b) << 16; })},
        {"v_cvt_u32_u16", lanewise([](u16 a) { return u32(a); })},
        {"v_cvt_i32_i16", lanewise([](i16 a) { return i32(a); })},
        {"v_lshlrev_b16", lanewise([](u16 a, u16 b) { return u16(b << (a & 15)); })},
        {"v_lshrrev_b16", lanewise([](u16 a, u16 b) { return u16(b >> (a & 15)); })},
        {"v_ashrrev_i16", lanewise([](u16 a, i16 b) { return i16(b >> (a & 15)); })},
        {"v_lshlrev_b32", lanewise([](u32 a, u32 b) { return b << (a & 31); })},
        {"v_lshrrev_b32", lanewise([](u32 a, u32 b) { return b >> (a & 31); })},
        {"v_ashrrev_i32", lanewise([](u32 a, i32 b) { return b >> (a & 31); })},
        {"v_lshlrev_b64", lanewise([](u32 a, u64 b) { return b << (a & 63); })},
        {"v_lshrrev_b64", lanewise([](u32 a, u64 b) { return b >> (a & 63); })},
        {"v_ashrrev_i64", lanewise([](u32 a, i64 b) { return b >> (a & 63); })},
        {"v_lshl_or_b32", lanewise([](u32 a, u32 b, u32 c) { return a << (b & 31) | c; })},
    };
    return table[name];
}

Run sums(std::string_view name) {
    static const auto &table = *new Table<Run>{
        {"v_add_u32 v_add_i32 v_add_nc_u32 v_add_nc_i32", lanewise([](u32 a, u32 b) { return a + b; })},
        {"v_sub_u32 v_sub_i32 v_sub_nc_u32 v_sub_nc_i32", lanewise([](u32 a, u32 b) { return a - b; })},
        {"v_subrev_u32 v_subrev_nc_u32", lanewise([](u32 a, u32 b) { return b - a; })},
        {"v_add_u16 v_add_i16 v_add_nc_u16 v_add_nc_i16", lanewise([](u16 a, u16 b) { return u16(a + b); })},
        {"v_sub_u16 v_sub_i16 v_sub_nc_u16 v_sub_nc_i16", lanewise([](u16 a, u16 b) { return u16(a - b); })},
        {"v_subrev_u16", lanewise([](u16 a, u16 b) { return u16(b - a); })},
        {"v_add_co_u32", lanewise([](u32 a, u32 b) { return add(a, b); })},
        {"v_sub_co_u32", lanewise([](u32 a, u32 b) { return subtract(a, b); })},
        {"v_subrev_co_u32", lanewise([](u32 a, u32 b) { return subtract(b, a); })},
        {"v_addc_u32 v_addc_co_u32 v_add_co_ci_u32", lanewise([](u32 a, u32 b, bool c) { return add(a, b, c); })},
        {"v_subb_u32 v_subb_co_u32 v_sub_co_ci_u32", lanewise([](u32 a, u32 b, bool c) { return subtract(a, b, c); })},
        {"v_subbrev_u32 v_subbrev_co_u32 v_subrev_co_ci_u32",
         lanewise([](u32 a, u32 b, bool c) { return subtract(b, a, c); })},
        {"v_add_u32/clamp v_add_nc_u32/clamp", lanewise([](u32 a, u32 b) { return saturated<u32>(i64(a) + b); })},
        {"v_sub_u32/clamp v_sub_nc_u32/clamp", lanewise([](u32 a, u32 b) { return saturated<u32>(i64(a) - b); })},
        {"v_add_i32/clamp v_add_nc_i32/clamp", lanewise([](i32 a, i32 b) { return saturated<i32>(i64(a) + b); })},
        {"v_sub_i32/clamp v_sub_nc_i32/clamp", lanewise([](i32 a, i32 b) { return saturated<i32>(i64(a) - b); })},
        {"v_add_co_u32/clamp", lanewise([](u32 a, u32 b) { return Flagged<u32>{a + min(b, ~a), b > ~a}; })},
        {"v_sub_co_u32/clamp", lanewise([](u32 a, u32 b) { return Flagged<u32>{a - min(a, b), b > a}; })},
        {"v_add3_u32", lanewise([](u32 a, u32 b, u32 c) { return a + b + c; })},
        {"v_xad_u32", lanewise([](u32 a, u32 b, u32 c) { return (a ^ b) + c; })},
        {"v_sad_u32", lanewise([](u32 a, u32 b, u32 c) { return max(a, b) - min(a, b) + c; })},
        {"v_lshl_add_u32", lanewise([](u32 a, u32 b, u32 c) { return (a << (b & 31)) + c; })},
        {"v_add_lshl_u32", lanewise([](u32 a, u32 b, u32 c) { return (a + b) << (c & 31); })},
    };
    return table[name];
}

Run products(std::string_view name) {
    static const auto &table = *new Table<Run>{
        {"v_mul_lo_u16", lanewise([](u16 a, u16 b) { return u16(u32(a) * b); })},
        {"v_mad_u16 v_mad_i16 v_mad_legacy_u16", lanewise([](u16 a, u16 b, u16 c) { return u16(u32(a) * b + c); })},
        {"v_mad_u32_u16", lanewise([](u16 a, u16 b, u32 c) { return u32(a) * b + c; })},
        {"v_mad_i32_i16", lanewise([](i16 a, i16 b, u32 c) { return a * b + c; })},
        {"v_mul_lo_u32", lanewise([](u32 a, u32 b) { return a * b; })},
        {"v_mul_hi_u32", lanewise([](u32 a, u32 b) { return u32(u64(a) * b >> 32); })},
        {"v_mul_hi_i32", lanewise([](i32 a, i32 b) { return i32(i64(a) * b >> 32); })},
        {"v_mul_u32_u24", lanewise([](u32 a, u32 b) { return unsigned24(a) * unsigned24(b); })},
        {"v_mul_i32_i24", lanewise([](u32 a, u32 b) { return u32(signed24(a) * signed24(b)); })},
        {"v_mul_hi_u32_u24", lanewise([](u32 a, u32 b) { return u32(u64(unsigned24(a)) * unsigned24(b) >> 32); })},
        {"v_mul_hi_i32_i24", lanewise([](u32 a, u32 b) { return u32(signed24(a) * signed24(b) >> 32); })},
        {"v_mad_u32_u24", lanewise([](u32 a, u32 b, u32 c) { return unsigned24(a) * unsigned24(b) + c; })},
        {"v_mad_i32_i24", lanewise([](u32 a, u32 b, u32 c) { return u32(signed24(a) * signed24(b) + c); })},
        {"v_mad_u64_u32 v_mad_co_u64_u32",
         lanewise([](u32 a, u32 b, u64 c) { return Flagged<u64>{u64(a) * b + c, u64(a) * b > ~c}; })},
        {"v_mad_i64_i32 v_mad_co_i64_i32", lanewise([](i32 a, i32 b, i64 c) {
             const __int128 exact = __int128(i64(a) * b) + c;
             return Flagged<i64>{i64(exact), exact < 0};
         })},
        {"v_dot4_i32_i8 v_dot4c_i32_i8", lanewise([](u32 a, u32 b, u32 c) { return dot_of_bytes<i8>(a, b, c); })},
        {"v_dot4_u32_u8", lanewise([](u32 a, u32 b, u32 c) { return dot_of_bytes<u8>(a, b, c); })},
    };
    return table[name];
}

// By the name without its type.
template <class T> Run extremes(std::string_view name) {
    static const auto &table = *new Table<Run>{
        {"v_min", lanewise([](T a, T b) { return min(a, b); })},
        {"v_max", lanewise([](T a, T b) { return max(a, b); })},
        {"v_min3", lanewise([](T a, T b, T c) { return min(min(a, b), c); })},
        {"v_max3", lanewise([](T a, T b, T c) { return max(max(a, b), c); })},
        {"v_med3", lanewise([](T a, T b, T c) { return median(a, b, c); })},
        {"v_minmax", lanewise([](T a, T b, T c) { return max(min(a, b), c); })},
        {"v_maxmin", lanewise([](T a, T b, T c) { return min(max(a, b), c); })},
    };
    return table[name];
}

} // namespace

Run integer_operation(std::string_view name) {
    for (auto find : {bitwise, sums, products})
        if (Run run = find(name))
            return run;
    static const auto &types = *new Table<Run (*)(std::string_view)>{
        {"_u16", extremes<u16>}, {"_i16", extremes<i16>}, {"_u32", extremes<u32>}, {"_i32", extremes<i32>},
    };
    const size_t type = name.rfind('_');
    auto find = types[name.substr(type)];
    return find ? find(name.substr(0, type)) : nullptr;
}
