// Scalar instructions: arithmetic that is done once for a wave, branches, and control of the wave itself.
#include <algorithm>

#include "bits.h"
#include "lanewise.h"

namespace {

// What an instruction does to the condition code, unless it returns a Flagged. A bool parameter reads that code.
enum class Code { Kept, NonZero };

template <class T> T read(const Wave &wave, const Operand &operand) {
    if constexpr (std::is_same_v<T, bool>)
        return wave.scc;
    else
        return from_bits<T>(wave.read(operand, type_of<T>()));
}

template <Code code, class T> void write(Wave &wave, const Operand &operand, T value) {
    wave.write(operand, to_bits(value));
    if (code == Code::NonZero)
        wave.scc = value != 0;
}

template <Code, class T> void write(Wave &wave, const Operand &operand, Flagged<T> result) {
    wave.write(operand, to_bits(result.value));
    wave.scc = result.flag;
}

template <Code code, class Function, class Returned, class... Parameters, size_t... Index>
Run once(Returned (*)(Parameters...), std::index_sequence<Index...>) {
    return [](Wave &wave, const Instruction &instruction) {
        write<code>(wave, instruction.result, Function{}(read<Parameters>(wave, instruction.sources[Index])...));
    };
}

template <Code code = Code::Kept, class Function> Run once(Function function) {
    return once<code, Function>(+function, indices_of(+function));
}

template <class Function> Run tested(Function function) { return once<Code::NonZero>(function); }

Flagged<u32> with_carry(u64 exact) { return {u32(exact), exact >> 32 != 0}; }
Flagged<i32> with_overflow(i64 exact) { return {i32(exact), exact != i32(exact)}; }

// Changes the active lanes, and gives what they were before or what they become.
template <bool gives_old = true, class Function> Run masking(Function) {
    return [](Wave &wave, const Instruction &instruction) {
        const u64 old = wave.active();
        wave.set_active(Function{}(wave.read(instruction.sources[0]), old));
        wave.write(instruction.result, gives_old ? old : wave.active());
        wave.scc = wave.active();
    };
}

// The instructions that come in a 32-bit and a 64-bit form, by their name without the size.
template <class T> Run sized(std::string_view name) {
    using Signed = std::make_signed_t<T>;
    static constexpr u32 last = 8 * sizeof(T) - 1;
    static const auto &table = *new Table<Run>{
        {"s_mov_b", once([](T a) { return a; })},
        {"s_cselect_b s_cmov_b", once([](T a, T b, bool scc) { return scc ? a : b; })},
        {"s_not_b", tested([](T a) { return ~a; })},
        {"s_and_b", tested([](T a, T b) { return a & b; })},
        {"s_or_b", tested([](T a, T b) { return a | b; })},
        {"s_xor_b", tested([](T a, T b) { return a ^ b; })},
        {"s_nand_b", tested([](T a, T b) { return ~(a & b); })},
        {"s_nor_b", tested([](T a, T b) { return ~(a | b); })},
        {"s_xnor_b", tested([](T a, T b) { return ~(a ^ b); })},
        {"s_andn2_b s_and_not1_b", tested([](T a, T b) { return a & ~b; })},
        {"s_orn2_b s_or_not1_b", tested([](T a, T b) { return a | ~b; })},
        {"s_lshl_b", tested([](T a, u32 b) { return a << (b & last); })},
        {"s_lshr_b", tested([](T a, u32 b) { return a >> (b & last); })},
        {"s_ashr_i", tested([](Signed a, u32 b) { return a >> (b & last); })},
        {"s_bfe_u", tested([](T a, u32 b) { return bit_field(a, b & last, b >> 16 & 127); })},
        {"s_bfe_i", tested([](Signed a, u32 b) { return bit_field(a, b & last, b >> 16 & 127); })},
        {"s_bfm_b", once([](u32 a, u32 b) { return low_bits<T>(a & last) << (b & last); })},
        {"s_brev_b", once([](T a) { return reversed(a); })},
        {"s_bcnt1_i32_b", tested([](T a) { return std::popcount(a); })},
        {"s_bcnt0_i32_b", tested([](T a) { return std::popcount(~a); })},
        {"s_ff1_i32_b s_ctz_i32_b", once([](T a) { return first_one_from_bottom(a); })},
        {"s_flbit_i32_b s_clz_i32_u", once([](T a) { return first_one_from_top(a); })},
        {"s_bitset0_b", once([](u32 a, T old) { return old & ~(T(1) << (a & last)); })},
        {"s_bitset1_b", once([](u32 a, T old) { return old | T(1) << (a & last); })},
        {"s_bitcmp0_b", tested([](T a, u32 b) { return ~a >> (b & last) & 1; })},
        {"s_bitcmp1_b", tested([](T a, u32 b) { return a >> (b & last) & 1; })},
        {"s_and_saveexec_b", masking([](T a, T exec) { return a & exec; })},
        {"s_or_saveexec_b", masking([](T a, T exec) { return a | exec; })},
        {"s_xor_saveexec_b", masking([](T a, T exec) { return a ^ exec; })},
        {"s_andn1_saveexec_b s_and_not0_saveexec_b", masking([](T a, T exec) { return ~a & exec; })},
        {"s_andn2_saveexec_b s_and_not1_saveexec_b", masking([](T a, T exec) { return a & ~exec; })},
        {"s_orn2_saveexec_b s_or_not1_saveexec_b", masking([](T a, T exec) { return a | ~exec; })},
        {"s_andn2_wrexec_b s_and_not1_wrexec_b", masking<false>([](T a, T exec) { return a & ~exec; })},
    };
    return table[name];
}

Run arithmetic(std::string_view name) {
    static const auto &table = *new Table<Run>{
        {"s_movk_i32 s_sext_i32_i16", once([](u32 a) { return i32(i16(a)); })},
        {"s_sext_i32_i8", once([](u32 a) { return i32(i8(a)); })},
        {"s_cmovk_i32", once([](u32 a, i32 old, bool scc) { return scc ? i32(i16(a)) : old; })},
        {"s_add_u32 s_add_co_u32", once([](u32 a, u32 b) { return with_carry(u64(a) + b); })},
        {"s_sub_u32 s_sub_co_u32", once([](u32 a, u32 b) { return with_carry(u64(a) - b); })},
        {"s_addc_u32 s_add_co_ci_u32", once([](u32 a, u32 b, bool scc) { return with_carry(u64(a) + b + scc); })},
        {"s_subb_u32 s_sub_co_ci_u32", once([](u32 a, u32 b, bool scc) { return with_carry(u64(a) - b - scc); })},
        {"s_add_i32 s_add_co_i32", once([](i32 a, i32 b) { return with_overflow(i64(a) + b); })},
        {"s_sub_i32 s_sub_co_i32", once([](i32 a, i32 b) { return with_overflow(i64(a) - b); })},
        {"s_addk_i32 s_addk_co_i32", once([](u32 a, i32 old) { return with_overflow(i64(old) + i16(a)); })},
        {"s_lshl1_add_u32", once([](u32 a, u32 b) { return with_carry((u64(a) << 1) + b); })},
        {"s_lshl2_add_u32", once([](u32 a, u32 b) { return with_carry((u64(a) << 2) + b); })},
        {"s_lshl3_add_u32", once([](u32 a, u32 b) { return with_carry((u64(a) << 3) + b); })},
        {"s_lshl4_add_u32", once([](u32 a, u32 b) { return with_carry((u64(a) << 4) + b); })},
        {"s_add_nc_u64", once([](u64 a, u64 b) { return a + b; })},
        {"s_sub_nc_u64", once([](u64 a, u64 b) { return a - b; })},
        {"s_mul_u64", once([](u64 a, u64 b) { return a * b; })},
        {"s_mul_i32", once([](u32 a, u32 b) { return a * b; })},
        {"s_mulk_i32", once([](u32 a, u32 old) { return old * i16(a); })},
        {"s_mul_hi_u32", once([](u32 a, u32 b) { return u32(u64(a) * b >> 32); })},
        {"s_mul_hi_i32", once([](i32 a, i32 b) { return i32(i64(a) * b >> 32); })},
        {"s_abs_i32", tested([](i32 a) { return a < 0 ? -u32(a) : u32(a); })},
        {"s_min_u32", once([](u32 a, u32 b) { return Flagged<u32>{std::min(a, b), a < b}; })},
        {"s_max_u32", once([](u32 a, u32 b) { return Flagged<u32>{std::max(a, b), a > b}; })},
        {"s_min_i32", once([](i32 a, i32 b) { return Flagged<i32>{std::min(a, b), a < b}; })},
        {"s_max_i32", once([](i32 a, i32 b) { return Flagged<i32>{std::max(a, b), a > b}; })},
        {"s_flbit_i32 s_cls_i32", once([](i32 a) { return first_unlike_sign(a); })},
        {"s_flbit_i32_i64 s_cls_i32_i64", once([](i64 a) { return first_unlike_sign(a); })},
        {"s_pack_ll_b32_b16", once([](u32 a, u32 b) { return (a & 0xffff) | b << 16; })},
        {"s_pack_lh_b32_b16", once([](u32 a, u32 b) { return (a & 0xffff) | (b & 0xffff0000); })},
        {"s_pack_hl_b32_b16", once([](u32 a, u32 b) { return a >> 16 | b << 16; })},
        {"s_pack_hh_b32_b16", once([](u32 a, u32 b) { return a >> 16 | (b & 0xffff0000); })},
    };
    if (Run run = table[name])
        return run;
    const auto stem = name.substr(0, name.size() - 2);
    return name.ends_with("32") ? sized<u32>(stem) : name.ends_with("64") ? sized<u64>(stem) : nullptr;
}

template <class T> void compare(Wave &wave, const Instruction &instruction) {
    const T a = read<T>(wave, instruction.sources[0]), b = read<T>(wave, instruction.sources[1]);
    wave.scc = instruction.settings[0] & (a < b ? LESS : a == b ? EQUAL : a > b ? GREATER : UNORDERED);
}

Instruction bind_comparison(const Statement &statement) {
    static const auto &types = *new Table<Run>{
        {"i32", compare<i32>}, {"u32", compare<u32>}, {"u64", compare<u64>}, {"f32", compare<float>},
    };
    Instruction instruction;
    instruction.settings[0] = outcomes_for(statement.name);
    if (instruction.settings[0])
        instruction.run = types[statement.name.substr(statement.name.size() - 3)];
    std::ranges::copy(statement.operands, instruction.sources);
    if (statement.starts("s_cmpk") && statement.has("_i32"))
        instruction.sources[1].constant = i16(instruction.sources[1].constant);
    return instruction;
}

template <class Function> Run branch(Function) {
    return [](Wave &wave, const Instruction &instruction) {
        if (Function{}(wave))
            wave.pc += 4 * i16(instruction.sources[0].constant);
    };
}

template <Wave::State state> void enter(Wave &wave, const Instruction &) { wave.state = state; }

void ignore(Wave &, const Instruction &) {}

// Instructions that have no result, so that all of their operands are sources.
Run control(std::string_view name) {
    static const auto &table = *new Table<Run>{
        {"s_branch", branch([](Wave &) { return true; })},
        {"s_cbranch_scc0", branch([](Wave &wave) { return !wave.scc; })},
        {"s_cbranch_scc1", branch([](Wave &wave) { return wave.scc; })},
        {"s_cbranch_execz", branch([](Wave &wave) { return !wave.active(); })},
        {"s_cbranch_execnz", branch([](Wave &wave) { return wave.active(); })},
        {"s_cbranch_vccz", branch([](Wave &wave) { return !(wave.pair(VCC) & wave.all_lanes); })},
        {"s_cbranch_vccnz", branch([](Wave &wave) { return wave.pair(VCC) & wave.all_lanes; })},
        {"s_setpc_b64", [](Wave &wave, const Instruction &it) { wave.pc = wave.read(it.sources[0]); }},
        {"s_endpgm", enter<Wave::Ended>},
        {"s_barrier s_barrier_wait", enter<Wave::AtBarrier>},
        {"s_sleep", enter<Wave::Sleeping>},
        {"s_set_gpr_idx_off", enter<Wave::Running>},
        {"s_trap", [](Wave &wave, const Instruction &) { throw Fault{TRAPPED, wave.pc}; }},
        {"s_code_end v_illegal", [](Wave &wave, const Instruction &) { throw Fault{ILLEGAL_INSTRUCTION, wave.pc}; }},
    };
    return table[name];
}

// The register that M0 counts on to from this one.
Operand relative(const Wave &wave, Operand operand) {
    operand.index = (operand.index + wave.scalars[M0]) % VCC;
    return operand;
}

Run special(std::string_view name) {
    static const auto &table = *new Table<Run>{
        {"s_getpc_b64", [](Wave &wave, const Instruction &it) { wave.write(it.result, wave.pc); }},
        {"s_swappc_b64",
         [](Wave &wave, const Instruction &it) {
             wave.write(it.result, std::exchange(wave.pc, wave.read(it.sources[0])));
         }},
        {"s_movrels_b32 s_movrels_b64",
         [](Wave &wave, const Instruction &it) { wave.write(it.result, wave.read(relative(wave, it.sources[0]))); }},
        {"s_movreld_b32",
         [](Wave &wave, const Instruction &it) {
             wave.write(relative(wave, it.result), read<u32>(wave, it.sources[0]));
         }},
    };
    return table[name];
}

// Every instruction is complete when the next begins, there are no caches, and denormal numbers are always kept.
bool has_no_effect(const Statement &statement) {
    static const auto &table = *new Table<bool>{
        {"s_nop v_nop s_clause s_delay_alu s_setprio s_barrier_signal s_denorm_mode", true},
        {"s_inst_prefetch s_set_inst_prefetch_distance s_icache_inv s_dcache_inv s_dcache_wb s_gl1_inv", true},
        {"buffer_wbinvl1 buffer_wbinvl1_vol buffer_gl0_inv buffer_gl1_inv global_inv global_wb", true},
    };
    auto says = [&](const char *modifier, std::string_view start) {
        auto found = statement.modifiers.find(modifier);
        return found != statement.modifiers.end() && found->second.starts_with(start);
    };
    if (statement.starts("s_setreg"))
        return says("hwreg", "HW_REG_FLAT_SCR") || says("hwreg", "HW_REG_MODE, 4, 2");
    if (statement.name == "s_sendmsg")
        return says("sendmsg", "MSG_DEALLOC_VGPRS");
    return statement.starts("s_wait") || table[statement.name];
}

Instruction bind_indexing(Statement &statement) {
    Instruction instruction;
    instruction.sources[0] = statement.operands.at(0);
    const std::string places = statement.take("gpr_idx").value_or("");
    int bit = 12;
    for (const char *place : {"SRC0", "SRC1", "SRC2", "DST"})
        instruction.settings[0] |= (places.find(place) != places.npos) << bit++;
    instruction.run = [](Wave &wave, const Instruction &it) {
        wave.scalars[M0] = (wave.read(it.sources[0]) & 0xff) | it.settings[0];
        wave.state = Wave::Indexing;
    };
    return instruction;
}

// LLVM before 16 asks this register where the apertures are.
Instruction bind_aperture_query(Statement &statement) {
    const std::string field = statement.take("hwreg").value_or("");
    const bool shared = field.ends_with("MEM_BASES, 16, 16");
    if (!shared && !field.ends_with("MEM_BASES, 0, 16"))
        return {};
    Instruction instruction;
    instruction.run = sized<u32>("s_mov_b");
    instruction.result = statement.operands.at(0);
    const u64 aperture = shared ? SHARED_APERTURE : PRIVATE_APERTURE;
    instruction.sources[0] = {.kind = Operand::Integer, .constant = aperture >> 48};
    return instruction;
}

// From gfx1150 the scalar unit has real arithmetic too. It is that of the vector instruction, on one lane.
Instruction bind_real(Statement &statement) {
    Statement vector = statement;
    vector.name = "v" + statement.name.substr(statement.starts("v_s_") ? 3 : 1);
    if (vector.starts("v_fmac_")) {
        vector.name.erase(5, 1);
        vector.operands.push_back(vector.operands.at(0));
    }
    vector.operands.at(0) = Operand::vector(SPARE);
    Instruction instruction;
    instruction.steps = {bind_vector(vector)};
    if (!instruction.steps[0].run)
        return {};
    statement.modifiers = vector.modifiers;
    instruction.result = statement.operands[0];
    instruction.run = [](Wave &wave, const Instruction &it) {
        const u64 active = wave.active();
        wave.set_active(wave.all_lanes);
        wave.vectors[SPARE][0] = 0;
        it.steps[0].run(wave, it.steps[0]);
        wave.set_active(active);
        wave.write(it.result, wave.vectors[SPARE][0]);
    };
    return instruction;
}

} // namespace

Instruction bind_scalar(Statement &statement) {
    Instruction instruction;
    if (has_no_effect(statement)) {
        statement.modifiers.clear();
        instruction.run = ignore;
        return instruction;
    }
    if (statement.starts("s_cmp"))
        return bind_comparison(statement);
    if (statement.name == "s_set_gpr_idx_on")
        return bind_indexing(statement);
    if (statement.name == "s_getreg_b32")
        return bind_aperture_query(statement);
    if ((statement.starts("s_") || statement.starts("v_s_")) && (statement.has("_f32") || statement.has("_f16")))
        return bind_real(statement);

    auto operands = statement.operands;
    if ((instruction.run = control(statement.name)) || statement.starts("s_bitcmp"))
        operands.insert(operands.begin(), Operand{});
    for (auto find : {special, arithmetic})
        if (!instruction.run)
            instruction.run = find(statement.name);
    if (!instruction.run)
        return {};
    instruction.result = operands.at(0);
    // Some go on from what their destination holds, which they take as a last source.
    operands.push_back(instruction.result);
    std::copy(operands.begin() + 1, operands.end(), instruction.sources);
    return instruction;
}
