// Vector comparisons, which give a mask of lanes.
#include "lanewise.h"

namespace {

template <class T> void compare(Wave &wave, const Instruction &instruction) {
    const Source<T> left(wave, instruction.sources[0]), right(wave, instruction.sources[1]);
    Result<bool> result(wave, instruction.result, instruction.carry);
    const int wanted = instruction.settings[0];
    each_lane(wave.width, [&](int lane) {
        const T a = left[lane], b = right[lane];
        result.set(lane, wanted & (a < b ? LESS : a == b ? EQUAL : a > b ? GREATER : UNORDERED));
    });
    result.commit(wave);
}

// The classes are numbered: two kinds of NaN, then from -infinity by normal, denormal and zero to +infinity.
template <class T, int mantissa_bits> bool is_in_class(T value, u32 classes) {
    constexpr u64 sign = u64(1) << (8 * sizeof(T) - 1), least_normal = u64(1) << mantissa_bits;
    constexpr u64 infinity = sign - least_normal;
    const u64 size = to_bits(value) & ~sign;
    if (size > infinity)
        return classes >> (size >> (mantissa_bits - 1) & 1) & 1;
    const int rank = (size > 0) + (size >= least_normal) + (size == infinity);
    return classes >> (to_bits(value) & sign ? 5 - rank : 6 + rank) & 1;
}

} // namespace

int outcomes_for(std::string_view name) {
    static const auto &table = *new Table<int>{
        {"lt", LESS},
        {"eq", EQUAL},
        {"gt", GREATER},
        {"le", LESS | EQUAL},
        {"ge", GREATER | EQUAL},
        {"ne lg", LESS | GREATER},
        {"o", LESS | EQUAL | GREATER},
        {"u", UNORDERED},
        {"nge", UNORDERED | LESS},
        {"nlg", UNORDERED | EQUAL},
        {"nle", UNORDERED | GREATER},
        {"ngt", UNORDERED | LESS | EQUAL},
        {"nlt", UNORDERED | GREATER | EQUAL},
        {"neq", UNORDERED | LESS | GREATER},
    };
    const size_t start = name.find('_', 2) + 1;
    return table[name.substr(start, name.rfind('_') - start)];
}

Run comparison(std::string_view name) {
    static const auto &classes = *new Table<Run>{
        {"v_cmp_class_f16", lanewise([](f16 a, u32 b) { return is_in_class<f16, 10>(a, b); })},
        {"v_cmp_class_f32", lanewise([](float a, u32 b) { return is_in_class<float, 23>(a, b); })},
        {"v_cmp_class_f64", lanewise([](double a, u32 b) { return is_in_class<double, 52>(a, b); })},
    };
    static const auto &types = *new Table<Run>{
        {"_i16", compare<i16>}, {"_i32", compare<i32>},   {"_i64", compare<i64>},
        {"_u16", compare<u16>}, {"_u32", compare<u32>},   {"_u64", compare<u64>},
        {"_f16", compare<f16>}, {"_f32", compare<float>}, {"_f64", compare<double>},
    };
    return name.starts_with("v_cmp_") && outcomes_for(name) ? types[name.substr(name.rfind('_'))] : classes[name];
}
