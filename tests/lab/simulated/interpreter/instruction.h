// An instruction, first as the words of its disassembly and then bound to the function that executes it.
#pragma once
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using i8 = int8_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = int64_t;
using f16 = _Float16;

struct Wave;
struct Instruction;
using Run = void (*)(Wave &, const Instruction &);

// Thrown at whatever the card could do and the interpreter cannot. It is never the program's fault.
struct NotModelled {
    std::string what;
};

// Scalar registers with names of their own, numbered after the ordinary ones.
enum : u16 { VCC = 106, TRAP_TEMPORARIES = 108, M0 = 124, EXEC = 126, FLAT_SCRATCH = 128, SCALAR_REGISTERS = 130 };
// Vector registers that no card has, for the steps into which one instruction is split.
enum : u16 { SPARE = 256, PERMUTED = SPARE + 3, VECTOR_REGISTERS };

struct Operand {
    // What a constant means depends on how it is written, and on the type that the instruction reads it as.
    enum Kind : u8 { Nothing, Vector, Scalar, Condition, Integer, Literal, Real };

    Kind kind = Nothing;
    // Whole vector registers with no modifier, which the hot loops use in place.
    bool plain = false;
    u16 index = 0;
    u8 words = 1;
    // The bits of the register that are meant.
    u8 first_bit = 0, bits = 32;
    bool negate = false, absolute = false, sign_extend = false;
    // For a destination: whether the other bits stay, and what happens to a real result.
    bool keep_rest = false, clamp = false;
    float factor = 1;
    // A Real holds the bits of a double.
    u64 constant = 0;

    static Operand vector(u16 index) { return {.kind = Vector, .plain = true, .index = index}; }
    static Operand scalar(u16 index, u8 words) { return {.kind = Scalar, .index = index, .words = words}; }

    void select(u8 first, u8 count) {
        first_bit = first;
        bits = count;
    }
};

// One line of disassembly. Binding takes the modifiers that it understands, and any that remain are not modelled.
struct Statement {
    std::string name;
    std::vector<Operand> operands;
    std::map<std::string, std::string> modifiers;
    // The card's: 8 for gfx803, 10 for gfx1030.
    int generation;

    bool starts(std::string_view prefix) const { return name.starts_with(prefix); }
    bool has(std::string_view part) const { return name.find(part) != name.npos; }
    std::optional<std::string> take(const std::string &modifier);
    i64 take_number(const std::string &modifier, i64 otherwise = 0);
    // A list such as op_sel:[0,1,0], with its first element in the lowest `width` bits.
    u32 take_list(const std::string &modifier, u32 otherwise = 0, int width = 1);
};

struct Instruction {
    Run run = nullptr;
    // What follows it, and where it last jumped to, so that a loop looks nothing up.
    mutable const Instruction *next = nullptr, *jumped_to = nullptr;
    u64 address = 0;
    u32 size = 0;
    // `carry` is the mask of lanes that some instructions write beside their result.
    Operand result, sources[4], carry;
    // Numbers whose meaning is up to `run`, such as the offsets of a memory access.
    std::array<i64, 4> settings{};
    std::vector<Instruction> steps;
    std::string text, encoding;
};

// Maps mnemonics to what they do. One entry lists, between spaces, the names that different generations use.
template <class Value> class Table {
  public:
    struct Entry {
        std::string_view names;
        Value value;
    };

    Table(std::initializer_list<Entry> entries) {
        for (auto [names, value] : entries)
            for (size_t start = 0, end = 0; end != names.npos; start = end + 1) {
                end = names.find(' ', start);
                values.emplace(names.substr(start, end - start), value);
            }
    }

    // Value{} if the name is not listed.
    Value operator[](std::string_view name) const {
        auto found = values.find(name);
        return found == values.end() ? Value{} : found->second;
    }

  private:
    std::map<std::string_view, Value> values;
};

// parse.cpp
Statement parse(std::string_view text, int generation);

// Each of these gives an Instruction whose `run` is null if it does not know the name.
Instruction bind_scalar(Statement &);
Instruction bind_vector(Statement &);
Instruction bind_access(Statement &);
Instruction bind_exchange(Statement &);

// vector.cpp: two instructions that gfx11 issues as one.
Instruction bind_pair(Statement &, Statement &);
// exchange.cpp: makes an instruction take its first source from other lanes.
Instruction with_permuted_source(Instruction, Statement &);

// The arithmetic of vector instructions by name, or null.
Run integer_operation(std::string_view name);
Run real_operation(std::string_view name);
Run comparison(std::string_view name);
// compare.cpp: the outcomes of a comparison such as "lt" or "nge" that make it true, or 0.
enum Outcomes { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };
int outcomes_for(std::string_view name);
