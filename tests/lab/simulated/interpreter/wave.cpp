// Operands that are more than plain registers: constants, parts of registers, signs, and lanes that are switched off.
#include "wave.h"

namespace {

int bits_in(Type type) {
    switch (type) {
    case Type::Bits16:
    case Type::Half: return 16;
    case Type::Bits64:
    case Type::Signed64:
    case Type::Double: return 64;
    default: return 32;
    }
}

template <class T> void scale_and_clamp(const Operand &operand, int width, Register *values) {
    for (int lane = 0; lane < width; lane++) {
        u64 high = sizeof(T) == 8 ? u64(values[1][lane]) << 32 : 0;
        T value = from_bits<T>(high | values[0][lane]) * T(operand.factor);
        if (operand.clamp)
            value = value > 1 ? T(1) : value > 0 ? value : T(0);
        values[0][lane] = to_bits(value);
        if constexpr (sizeof(T) == 8)
            values[1][lane] = to_bits(value) >> 32;
    }
}

} // namespace

u64 Wave::constant(const Operand &operand, Type type) const {
    switch (operand.kind) {
    case Operand::Condition: return scc;
    case Operand::Literal:
        // A literal has 32 bits. They are the upper half of a double.
        if (type == Type::Double && operand.constant >> 32 == 0)
            return operand.constant << 32;
        return type == Type::Signed64 ? i64(i32(operand.constant)) : operand.constant;
    case Operand::Real: {
        double value = from_bits<double>(operand.constant);
        int bits = bits_in(type);
        return bits == 64 ? operand.constant : bits == 32 ? to_bits(float(value)) : to_bits(f16(value));
    }
    case Operand::Vector: throw NotModelled{"a vector register in place of a scalar one"};
    default: return operand.constant;
    }
}

void Wave::read_lanes(const Operand &operand, Type type, Register *values) const {
    const int bits = bits_in(type), words = bits == 64 ? 2 : 1;
    if (type == Type::Mask) {
        const u64 mask = read(operand);
        each_lane(width, [&](int lane) { values[0][lane] = mask >> lane & 1; });
        return;
    }
    for (int word = 0; word < words; word++)
        if (operand.kind == Operand::Vector) {
            const Register &source = vectors[operand.index + word];
            each_lane(width, [&](int lane) { values[word][lane] = source[lane]; });
        } else {
            const u32 value = read(operand, type) >> 32 * word;
            each_lane(width, [&](int lane) { values[word][lane] = value; });
        }

    Register &top = values[words - 1];
    if (operand.bits < 32) {
        const int up = 32 - operand.bits - operand.first_bit, down = 32 - operand.bits;
        if (operand.sign_extend)
            each_lane(width, [&](int lane) { top[lane] = i32(top[lane] << up) >> down; });
        else
            each_lane(width, [&](int lane) { top[lane] = top[lane] << up >> down; });
    }
    if (operand.absolute || operand.negate) {
        const u32 sign = 1u << (bits - 1) % 32, clear = operand.absolute ? sign : 0, flip = operand.negate ? sign : 0;
        each_lane(width, [&](int lane) { top[lane] = (top[lane] & ~clear) ^ flip; });
    }
}

void Wave::write_lanes(const Operand &operand, Type type, Register *values) {
    if (operand.kind != Operand::Vector)
        throw NotModelled{"a result for each lane that goes to no vector register"};
    if (operand.clamp || operand.factor != 1)
        switch (type) {
        case Type::Half: scale_and_clamp<f16>(operand, width, values); break;
        case Type::Float: scale_and_clamp<float>(operand, width, values); break;
        case Type::Double: scale_and_clamp<double>(operand, width, values); break;
        default: throw NotModelled{"clamping or scaling of this integer result"};
        }

    const int shift = operand.first_bit;
    const u32 field = (~0u >> (32 - operand.bits)) << shift, kept = operand.keep_rest ? ~field : 0;
    const u64 lanes = active();
    for (int word = 0; word < (bits_in(type) == 64 ? 2 : 1); word++) {
        Register &target = vectors[operand.index + word];
        each_lane(width, [&](int lane) {
            const u32 old = target[lane], merged = (old & kept) | (values[word][lane] << shift & field);
            target[lane] = lanes >> lane & 1 ? merged : old;
        });
    }
}
