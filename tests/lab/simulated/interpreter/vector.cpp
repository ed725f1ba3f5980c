// Binds vector instructions: brings the many ways to write their operands into one, and splits up compound ones.
#include <algorithm>

#include "wave.h"

namespace {

bool writes_carry(const Statement &statement) {
    static const auto &table = *new Table<bool>{
        {"v_addc_u32 v_subb_u32 v_subbrev_u32 v_mad_u64_u32 v_mad_i64_i32 v_div_scale_f32 v_div_scale_f64", true},
    };
    return statement.has("_co_") || table[statement.name];
}

// Puts the result first and all sources after it, with those that the disassembly leaves unsaid. Gives the carry.
Operand arrange_operands(Statement &statement) {
    auto &operands = statement.operands;
    // Later generations use these names for the forms with no carry.
    static const auto &carrying_on_gfx8 = *new Table<bool>{{"v_add_u32 v_sub_u32 v_subrev_u32", true}};
    if (statement.generation == 8 && carrying_on_gfx8[statement.name])
        statement.name.insert(statement.name.size() - 4, "_co");
    if (statement.starts("v_cmpx")) {
        statement.name.erase(5, 1);
        if (statement.generation < 10)
            return Operand::scalar(EXEC, 2);
        // The upper half of EXEC means nothing to a wave of 32.
        operands.insert(operands.begin(), Operand::scalar(EXEC, 2));
    }
    if (statement.has("mac_") || statement.starts("v_dot2c") || statement.starts("v_dot2acc") ||
        statement.starts("v_dot4c"))
        operands.push_back(operands.at(0));
    if (statement.starts("v_div_fmas") || (statement.starts("v_cndmask") && operands.size() == 3))
        operands.push_back(Operand::scalar(VCC, 2));
    if (!writes_carry(statement))
        return {};
    const Operand carry = operands.at(1);
    operands.erase(operands.begin() + 1);
    return carry;
}

// Such as BYTE_2 or WORD_1.
void select_part(Operand &operand, const std::optional<std::string> &part) {
    if (!part || *part == "DWORD")
        return;
    const int bits = part->starts_with("BYTE") ? 8 : 16;
    operand.select(bits * (part->back() - '0'), bits);
}

bool has_16_bit_result(const Statement &statement) {
    if (statement.starts("v_cmp") || statement.has("_pk"))
        return false;
    // The first type in a name is the result's.
    const size_t digits = statement.name.find("16");
    return digits != std::string::npos && digits < std::min(statement.name.find("32"), statement.name.find("64"));
}

void take_result_modifiers(Statement &statement, Operand &result) {
    result.clamp = statement.take("clamp").has_value();
    result.factor = float(statement.take_number("mul", 1)) / statement.take_number("div", 1);
    if (auto rest = statement.take("dst_unused")) {
        select_part(result, statement.take("dst_sel"));
        result.keep_rest = *rest == "UNUSED_PRESERVE";
        if (*rest == "UNUSED_SEXT")
            throw NotModelled{"a sign-extended part of a register"};
    } else if (has_16_bit_result(statement)) {
        // The other half is cleared on gfx8, and on gfx9 by all but the instructions that it added.
        static const auto &added_by_gfx9 = *new Table<bool>{
            {"v_fma_f16 v_mad_f16 v_mad_u16 v_mad_i16 v_div_fixup_f16 v_add_i16 v_sub_i16", true},
        };
        if (statement.generation > 9 || (statement.generation == 9 && added_by_gfx9[statement.name]))
            result.bits = 16;
        result.keep_rest = result.bits == 16;
    }
}

void mark_if_plain(Operand &operand) {
    operand.plain = operand.kind == Operand::Vector && operand.bits == 32 && !operand.negate && !operand.absolute &&
                    !operand.clamp && operand.factor == 1;
}

Instruction step(std::string_view name, const Operand &result, std::span<const Operand> sources) {
    Instruction instruction;
    instruction.result = result;
    // Saturating integer arithmetic has entries of its own.
    if (result.clamp && (instruction.run = integer_operation(std::string(name) + "/clamp")))
        instruction.result.clamp = false;
    for (auto find : {integer_operation, real_operation, comparison})
        if (!instruction.run)
            instruction.run = find(name);
    if (sources.size() > std::size(instruction.sources))
        return {};
    std::ranges::copy(sources, instruction.sources);
    instruction.settings[0] = outcomes_for(name);
    mark_if_plain(instruction.result);
    std::ranges::for_each(instruction.sources, mark_if_plain);
    return instruction;
}

Instruction copy_of(u16 index, const Operand &result) {
    return step("v_mov_b32", result, std::array{Operand::vector(index)});
}

Instruction in_turn(std::vector<Instruction> steps) {
    if (!std::ranges::all_of(steps, &Instruction::run))
        return {};
    Instruction instruction;
    instruction.steps = std::move(steps);
    instruction.run = [](Wave &wave, const Instruction &whole) {
        for (const Instruction &each : whole.steps)
            each.run(wave, each);
    };
    return instruction;
}

Operand half_of(Operand operand, bool high) {
    operand.select(high ? 16 : 0, 16);
    operand.keep_rest = true;
    return operand;
}

// The same 16-bit operation on both halves of the registers.
Instruction bind_packed(Statement &statement) {
    const std::string name = "v_" + statement.name.substr(5);
    const u32 halves[] = {statement.take_list("op_sel"), statement.take_list("op_sel_hi", 7)};
    const u32 negated[] = {statement.take_list("neg_lo"), statement.take_list("neg_hi")};
    const bool clamp = statement.take("clamp").has_value();
    std::vector<Instruction> steps;
    for (int half : {0, 1}) {
        std::vector<Operand> sources;
        for (size_t index = 0; index + 1 < statement.operands.size(); index++) {
            sources.push_back(half_of(statement.operands[index + 1], halves[half] >> index & 1));
            sources.back().negate = negated[half] >> index & 1;
        }
        if (statement.has("fmac"))
            sources.at(2).first_bit = 16 * half;
        Operand result = half_of(Operand::vector(SPARE), half);
        result.clamp = clamp;
        steps.push_back(step(name, result, sources));
    }
    steps.push_back(copy_of(SPARE, statement.operands.at(0)));
    return in_turn(steps);
}

// A multiply-add in single precision, of which any source and the result may be a half.
Instruction bind_mixed(Statement &statement) {
    const u32 high = statement.take_list("op_sel"), is_half = statement.take_list("op_sel_hi");
    std::vector<Instruction> steps;
    std::array<Operand, 3> sources;
    for (int index = 0; index < 3; index++) {
        sources[index] = statement.operands.at(index + 1);
        if (is_half >> index & 1) {
            const Operand half = half_of(sources[index], high >> index & 1);
            sources[index] = Operand::vector(SPARE + index);
            steps.push_back(step("v_cvt_f32_f16", sources[index], std::array{half}));
        }
    }
    Operand result = statement.operands[0];
    result.clamp = statement.take("clamp").has_value();
    const bool narrowed = statement.has("_f16");
    const Operand wide = narrowed ? Operand::vector(SPARE) : result;
    steps.push_back(step(statement.starts("v_fma") ? "v_fma_f32" : "v_mad_f32", wide, sources));
    if (narrowed)
        steps.push_back(step("v_cvt_f16_f32", half_of(result, statement.has("mixhi")), std::array{wide}));
    return in_turn(steps);
}

} // namespace

Instruction bind_vector(Statement &statement) {
    if (!statement.starts("v_") || statement.operands.size() < 2)
        return {};
    const Operand carry = arrange_operands(statement);
    if (statement.starts("v_pk_"))
        return bind_packed(statement);
    if (statement.has("_mix"))
        return bind_mixed(statement);

    Operand &result = statement.operands[0];
    const std::span sources = std::span(statement.operands).subspan(1);
    take_result_modifiers(statement, result);
    select_part(sources[0], statement.take("src0_sel"));
    if (sources.size() > 1)
        select_part(sources[1], statement.take("src1_sel"));
    if (!statement.starts("v_dot")) {
        // One bit for each source, and the last for the result.
        const u32 high = statement.take_list("op_sel");
        for (size_t index = 0; index < sources.size(); index++)
            if (high >> index & 1)
                sources[index].select(16, 16);
        if (high >> sources.size() & 1)
            result = half_of(result, true);
    }
    Instruction instruction = step(statement.name, result, sources);
    instruction.carry = carry;
    return instruction.run ? with_permuted_source(instruction, statement) : instruction;
}

Instruction bind_pair(Statement &first, Statement &second) {
    for (Statement *statement : {&first, &second})
        statement->name.erase(1, strlen("_dual"));
    Instruction one = bind_vector(first), other = bind_vector(second);
    const Operand result = one.result;
    auto is_result = [&](const Operand &each) { return each.kind == Operand::Vector && each.index == result.index; };
    if (std::ranges::none_of(other.sources, is_result))
        return in_turn({one, other});
    // Both read their sources before either writes.
    one.result = Operand::vector(SPARE);
    return in_turn({one, other, copy_of(SPARE, result)});
}
