// Instructions that move values between lanes or between registers, or that depend on a lane's number.
#include <algorithm>

#include "bits.h"
#include "lanewise.h"

namespace {

constexpr int ROW = 16, NO_LANE = -1;

// Gives each lane the value of the lane that `chosen` names. An inactive lane yields 0, unless it may be fetched.
template <class Chooser>
void gather(Wave &wave, const Instruction &instruction, const Operand &from, Chooser chosen, bool fetch_any = false) {
    const Source<u32> source(wave, from);
    Register values;
    for (int lane = 0; lane < wave.width; lane++) {
        const int other = chosen(lane);
        values[lane] = fetch_any || wave.is_active(other) ? source[other] : 0;
    }
    wave.write_lanes(instruction.result, Type::Bits32, &values);
}

// The lane that a byte address names. From gfx10 the two halves of a wave of 64 cannot reach each other.
int addressed_lane(const Instruction &instruction, u32 address, int lane) {
    const int reach = instruction.settings[1];
    return lane / reach * reach + (address + instruction.settings[0]) / 4 % reach;
}

void pull(Wave &wave, const Instruction &instruction) {
    const Source<u32> addresses(wave, instruction.sources[0]);
    gather(wave, instruction, instruction.sources[1],
           [&](int lane) { return addressed_lane(instruction, addresses[lane], lane); });
}

void push(Wave &wave, const Instruction &instruction) {
    const Source<u32> addresses(wave, instruction.sources[0]), source(wave, instruction.sources[1]);
    Register values{};
    each_active_lane(wave, [&](int lane) {
        values[addressed_lane(instruction, addresses[lane], lane)] = source[lane];
    });
    wave.write_lanes(instruction.result, Type::Bits32, &values);
}

template <int other_row> void permute_rows(Wave &wave, const Instruction &instruction) {
    const u64 choices = u32(wave.read(instruction.sources[1], Type::Bits32)) |
                        wave.read(instruction.sources[2], Type::Bits32) << 32;
    auto chosen = [&](int lane) { return (lane / ROW ^ other_row) * ROW + int(choices >> 4 * (lane % ROW) & 15); };
    // With neither flag, a lane whose source is inactive keeps what it has.
    const bool fetch_any = instruction.settings[0] & 1, zero_otherwise = instruction.settings[0] & 2;
    const Register before = wave.vectors[instruction.result.index];
    gather(wave, instruction, instruction.sources[0], chosen, fetch_any);
    for (int lane = 0; lane < wave.width; lane++)
        if (!fetch_any && !zero_otherwise && !wave.is_active(chosen(lane)))
            wave.vectors[instruction.result.index][lane] = before[lane];
}

template <int first_lane> void count_lanes_below(Wave &wave, const Instruction &instruction) {
    const Source<u32> mask(wave, instruction.sources[0]), start(wave, instruction.sources[1]);
    Register values;
    for (int lane = 0; lane < wave.width; lane++)
        values[lane] = start[lane] + std::popcount(mask[lane] & u32(low_bits<u64>(lane) >> first_lane));
    wave.write_lanes(instruction.result, Type::Bits32, &values);
}

void read_first_lane(Wave &wave, const Instruction &instruction) {
    const int lane = wave.active() ? std::countr_zero(wave.active()) : 0;
    wave.write(instruction.result, Source<u32>(wave, instruction.sources[0])[lane]);
}

void read_lane(Wave &wave, const Instruction &instruction) {
    const int lane = wave.read(instruction.sources[1]) % wave.width;
    wave.write(instruction.result, wave.vectors[instruction.sources[0].index][lane]);
}

void write_lane(Wave &wave, const Instruction &instruction) {
    const int lane = wave.read(instruction.sources[1]) % wave.width;
    wave.vectors[instruction.result.index][lane] = wave.read(instruction.sources[0], Type::Bits32);
}

void swap_registers(Wave &wave, const Instruction &instruction) {
    Register &one = wave.vectors[instruction.result.index], &other = wave.vectors[instruction.sources[0].index];
    each_active_lane(wave, [&](int lane) { std::swap(one[lane], other[lane]); });
}

// M0 is added to the number of the source's register or of the result's.
template <bool to_relative> void move_relative(Wave &wave, const Instruction &instruction) {
    Operand result = instruction.result, source = instruction.sources[0];
    u16 &index = to_relative ? result.index : source.index;
    index = (index + wave.scalars[M0]) % SPARE;
    Register values;
    wave.read_lanes(source, Type::Bits32, &values);
    wave.write_lanes(result, Type::Bits32, &values);
}

// The patterns of data-parallel primitives (DPP): which lane a lane reads, given the pattern's number.
using Pattern = int (*)(int lane, int number);

int within_row(int lane, int place) { return place >= 0 && place < ROW ? lane / ROW * ROW + place : NO_LANE; }

const std::pair<const char *, Pattern> PATTERNS[] = {
    {"quad_perm", [](int lane, int choices) { return lane / 4 * 4 + (choices >> 2 * (lane % 4) & 3); }},
    {"row_shl", [](int lane, int by) { return within_row(lane, lane % ROW + by); }},
    {"row_shr", [](int lane, int by) { return within_row(lane, lane % ROW - by); }},
    {"row_ror", [](int lane, int by) { return within_row(lane, (lane + ROW - by) % ROW); }},
    {"row_share", [](int lane, int place) { return within_row(lane, place); }},
    {"row_xmask", [](int lane, int mask) { return lane ^ mask; }},
    {"row_mirror", [](int lane, int) { return lane ^ 15; }},
    {"row_half_mirror", [](int lane, int) { return lane ^ 7; }},
    {"row_bcast", [](int lane, int last) { return lane > last ? lane / (last + 1) * (last + 1) - 1 : NO_LANE; }},
    {"wave_shl", [](int lane, int) { return lane < 63 ? lane + 1 : NO_LANE; }},
    {"wave_shr", [](int lane, int) { return lane - 1; }},
    {"wave_rol", [](int lane, int) { return (lane + 1) % 64; }},
    {"wave_ror", [](int lane, int) { return (lane + 63) % 64; }},
};

i64 take_pattern_number(Statement &statement, const std::string &pattern) {
    if (pattern == "quad_perm")
        return statement.take_list(pattern, 0, 2);
    if (!pattern.ends_with("mirror"))
        return statement.take_number(pattern);
    statement.take(pattern);
    return 0;
}

enum PermutationFlags { ZERO_IF_MISSING = 1, FETCH_INACTIVE = 2 };

void run_permuted(Wave &wave, const Instruction &instruction) {
    const auto [pattern, number, enabled, flags] = instruction.settings;
    const Register &source = wave.vectors[instruction.sources[0].index];
    const u64 active = wave.active();
    u64 written = active & enabled;
    for (int lane = 0; lane < wave.width; lane++) {
        const int other = PATTERNS[pattern].second(lane, number);
        const bool present = other != NO_LANE && (flags & FETCH_INACTIVE || wave.is_active(other));
        wave.vectors[PERMUTED][lane] = present ? source[other] : 0;
        if (!present && !(flags & ZERO_IF_MISSING))
            written &= ~(u64(1) << lane);
    }
    wave.set_active(written);
    instruction.steps[0].run(wave, instruction.steps[0]);
    wave.set_active(active);
}

} // namespace

Instruction with_permuted_source(Instruction inner, Statement &statement) {
    auto pattern = std::ranges::find_if(PATTERNS, [&](auto &each) { return statement.modifiers.contains(each.first); });
    if (pattern == std::end(PATTERNS))
        return inner;
    if (statement.starts("v_cmp"))
        throw NotModelled{"a comparison across lanes"};
    const i64 number = take_pattern_number(statement, pattern->first);
    const i64 rows = statement.take_number("row_mask", 15), banks = statement.take_number("bank_mask", 15);
    u64 enabled = 0;
    for (int lane = 0; lane < MAX_LANES; lane++)
        enabled |= u64(rows >> lane / ROW & banks >> lane % ROW / 4 & 1) << lane;
    i64 flags = statement.take("bound_ctrl") ? ZERO_IF_MISSING : 0;
    flags |= statement.take("fi") ? FETCH_INACTIVE : 0;

    Instruction instruction;
    instruction.run = run_permuted;
    instruction.settings = {pattern - PATTERNS, number, i64(enabled), flags};
    instruction.sources[0] = inner.sources[0];
    inner.sources[0].index = PERMUTED;
    instruction.steps = {inner};
    return instruction;
}

Instruction bind_exchange(Statement &statement) {
    static const auto &table = *new Table<Run>{
        {"v_readfirstlane_b32", read_first_lane},
        {"v_readlane_b32", read_lane},
        {"v_writelane_b32", write_lane},
        {"v_mbcnt_lo_u32_b32", count_lanes_below<0>},
        {"v_mbcnt_hi_u32_b32", count_lanes_below<32>},
        {"v_permlane16_b32", permute_rows<0>},
        {"v_permlanex16_b32", permute_rows<1>},
        {"v_swap_b32", swap_registers},
        {"v_movrels_b32", move_relative<false>},
        {"v_movreld_b32", move_relative<true>},
        {"ds_bpermute_b32", pull},
        {"ds_permute_b32", push},
    };
    Instruction instruction;
    if (!(instruction.run = table[statement.name]))
        return {};
    instruction.result = statement.operands.at(0);
    std::copy(statement.operands.begin() + 1, statement.operands.end(), instruction.sources);
    if (statement.starts("ds_"))
        instruction.settings = {statement.take_number("offset"), statement.generation < 10 ? 64 : 32};
    else if (statement.starts("v_permlane"))
        instruction.settings = {statement.take_list("op_sel")};
    return instruction;
}
