// Turns a function of one lane's values into an instruction. Its signature says how the operands are read.
//
// A bool stands for the lane's bit in a mask of lanes, as a parameter and as a result.
#pragma once
#include "wave.h"

// A result with a carry or another flag beside it.
template <class T> struct Flagged {
    T value;
    bool flag;
};

template <class T> class Source {
  public:
    [[gnu::always_inline]] Source(const Wave &wave, const Operand &operand) {
        if (operand.plain && !std::is_same_v<T, bool>) [[likely]]
            words = &wave.vectors[operand.index];
        else {
            wave.read_lanes(operand, type_of<T>(), prepared);
            words = prepared;
        }
    }

    T operator[](int lane) const {
        if constexpr (std::is_same_v<T, bool>)
            return words[0][lane];
        else if constexpr (sizeof(T) == 8)
            return from_bits<T>(words[0][lane] | u64(words[1][lane]) << 32);
        else
            return from_bits<T>(words[0][lane]);
    }

  private:
    const Register *words;
    Register prepared[sizeof(T) == 8 ? 2 : 1];
};

template <class T> class Result {
  public:
    [[gnu::always_inline]] Result(Wave &wave, const Operand &operand, const Operand & = {}) : operand(operand) {
        // Each lane is read before it is written, so a source may be the same register.
        bool in_place = operand.plain && wave.active() == wave.all_lanes;
        words = in_place ? &wave.vectors[operand.index] : held;
    }

    void set(int lane, T value) {
        words[0][lane] = to_bits(value);
        if constexpr (sizeof(T) == 8)
            words[1][lane] = to_bits(value) >> 32;
    }

    void commit(Wave &wave) {
        if (words == held)
            wave.write_lanes(operand, type_of<T>(), held);
    }

  private:
    const Operand &operand;
    Register *words;
    Register held[sizeof(T) == 8 ? 2 : 1];
};

template <> class Result<bool> {
  public:
    Result(Wave &, const Operand &operand, const Operand &copy) : operand(operand), copy(copy) {}

    void set(int lane, bool value) { flags[lane] = value; }

    [[gnu::noinline]] void commit(Wave &wave) {
        u64 mask = 0;
        each_lane(wave.width, [&](int lane) { mask |= u64(flags[lane]) << lane; });
        mask &= wave.active();
        wave.write(operand, mask);
        wave.write(copy, mask);
    }

  private:
    const Operand &operand, &copy;
    Register flags;
};

template <class T> class Result<Flagged<T>> {
  public:
    Result(Wave &wave, const Operand &operand, const Operand &carry)
        : values(wave, operand), flags(wave, carry, carry) {}

    void set(int lane, Flagged<T> result) {
        values.set(lane, result.value);
        flags.set(lane, result.flag);
    }

    void commit(Wave &wave) {
        values.commit(wave);
        flags.commit(wave);
    }

  private:
    Result<T> values;
    Result<bool> flags;
};

template <class Function, class Returned, class... Parameters, size_t... Index>
Run lanewise(Returned (*)(Parameters...), std::index_sequence<Index...>) {
    return [](Wave &wave, const Instruction &instruction) {
        [&](const Source<Parameters> &...sources) __attribute__((always_inline)) {
            Result<Returned> result(wave, instruction.result, instruction.carry);
            each_lane(wave.width, [&](int lane) { result.set(lane, Function{}(sources[lane]...)); });
            result.commit(wave);
        }(Source<Parameters>(wave, instruction.sources[Index])...);
    };
}

template <class Returned, class... Parameters> auto indices_of(Returned (*)(Parameters...)) {
    return std::index_sequence_for<Parameters...>{};
}

template <class Function> Run lanewise(Function function) {
    return lanewise<Function>(+function, indices_of(+function));
}
