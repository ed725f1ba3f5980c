// Loads, stores and atomic operations, in any kind of memory.
#include <algorithm>
#include <atomic>
#include <cmath>

#include "places.h"

namespace {

// Matrix products spend their time on shared memory, with all lanes active and within bounds.
bool is_simple_shared(const Wave &wave, const Instruction &instruction, i64 end) {
    if (instruction.settings[SPACE] != Shared || wave.active() != wave.all_lanes)
        return false;
    const Register &addresses = wave.vectors[instruction.sources[ADDRESS].index];
    u32 highest = 0;
    each_lane(wave.width, [&](int lane) { highest = addresses[lane] > highest ? addresses[lane] : highest; });
    return u64(highest + end) <= wave.shared.size();
}

// The words of each lane side by side, as they are in memory.
template <int words> using Rows = u32[MAX_LANES][words];

template <int words> void fetch(Wave &wave, const Instruction &instruction, i64 offset, Rows<words> &rows) {
    if (is_simple_shared(wave, instruction, offset + 4 * words)) {
        const Register &addresses = wave.vectors[instruction.sources[ADDRESS].index];
        const u8 *base = wave.shared.data() + offset;
#pragma GCC unroll 8
        for (int lane = 0, width = wave.width; lane < width; lane++) {
            memcpy(rows[lane], base + addresses[lane], 4 * words);
            // Keeps the compiler from using a gather, which many processors run slower than single loads.
            asm volatile("");
        }
        return;
    }
    Places places;
    locate(wave, instruction, offset, 4 * words, places);
    for (int lane = 0; lane < wave.width; lane++)
        if (places.bytes[lane] == 4 * words)
            memcpy(rows[lane], places.start[lane], 4 * words);
        else
            for (u32 word = 0; word < words; word++)
                if (rows[lane][word] = 0; 4 * word < places.bytes[lane])
                    memcpy(&rows[lane][word], places.start[lane] + 4 * word, 4);
}

template <int words> void deliver(Wave &wave, int first_register, const Rows<words> &rows) {
    Register *target = &wave.vectors[first_register];
    auto copy = [&](int lane) {
#pragma GCC unroll 4
        for (int word = 0; word < words; word++)
            target[word][lane] = rows[lane][word];
    };
    if (wave.active() == wave.all_lanes)
        each_lane(wave.width, copy);
    else
        each_active_lane(wave, copy);
}

template <int words> void load(Wave &wave, const Instruction &instruction) {
    alignas(64) Rows<words> rows;
    fetch<words>(wave, instruction, instruction.settings[OFFSET], rows);
    deliver<words>(wave, instruction.result.index, rows);
}

template <int words> void load_two(Wave &wave, const Instruction &instruction) {
    alignas(64) Rows<words> first, second;
    fetch<words>(wave, instruction, instruction.settings[OFFSET], first);
    fetch<words>(wave, instruction, instruction.settings[SECOND_OFFSET], second);
    deliver<words>(wave, instruction.result.index, first);
    deliver<words>(wave, instruction.result.index + words, second);
}

template <class T> void load_part(Wave &wave, const Instruction &instruction) {
    Places places;
    locate(wave, instruction, instruction.settings[OFFSET], sizeof(T), places);
    Register values;
    for (int lane = 0; lane < wave.width; lane++) {
        T value = 0;
        if (places.bytes[lane])
            memcpy(&value, places.start[lane], sizeof value);
        values[lane] = value;
    }
    wave.write_lanes(instruction.result, Type::Bits32, &values);
}

template <u32 bytes> void put(Wave &wave, const Instruction &instruction, i64 offset, const Operand &data) {
    Places places;
    locate(wave, instruction, offset, bytes, places);
    const Register *words = &wave.vectors[data.index];
    const int shift = data.first_bit;
    for (int lane = 0, width = wave.width; lane < width; lane++) {
        u8 *const start = places.start[lane];
        const u32 count = places.bytes[lane];
#pragma GCC unroll 4
        for (u32 done = 0; done < bytes; done += 4)
            if (const u32 word = words[done / 4][lane] >> shift; done < count)
                memcpy(start + done, &word, std::min(bytes, 4u));
    }
}

template <u32 bytes> void store(Wave &wave, const Instruction &instruction) {
    put<bytes>(wave, instruction, instruction.settings[OFFSET], instruction.sources[DATA]);
}

template <u32 bytes> void store_two(Wave &wave, const Instruction &instruction) {
    put<bytes>(wave, instruction, instruction.settings[OFFSET], instruction.sources[DATA]);
    put<bytes>(wave, instruction, instruction.settings[SECOND_OFFSET], instruction.sources[EXTRA]);
}

u64 lane_value(const Wave &wave, const Operand &operand, int lane) {
    if (operand.kind != Operand::Vector)
        return 0;
    const u64 high = operand.words > 1 ? wave.vectors[operand.index + 1][lane] : 0;
    return high << 32 | wave.vectors[operand.index][lane];
}

// `Change` gives the new value from the old one, the lane's data and, for an exchange, what it expects to find.
template <class T, class Change> Run atomic(Change) {
    return [](Wave &wave, const Instruction &instruction) {
        Places places;
        locate(wave, instruction, instruction.settings[OFFSET], sizeof(T), places);
        Operand data = instruction.sources[DATA], expected = instruction.sources[EXTRA];
        if (data.words * 4 > sizeof(T)) {
            data.words /= 2;
            expected = data;
            expected.index += data.words;
        }
        Register found[2] = {};
        for (int lane = 0; lane < wave.width; lane++) {
            if (places.bytes[lane] != sizeof(T))
                continue;
            const T given = from_bits<T>(lane_value(wave, data, lane));
            const T wanted = from_bits<T>(lane_value(wave, expected, lane));
            // Other queues and the host may be at the same place.
            std::atomic_ref place(*reinterpret_cast<BitsOf<T> *>(places.start[lane]));
            BitsOf<T> old = place;
            while (!place.compare_exchange_weak(old, to_bits<T>(Change{}(from_bits<T>(old), given, wanted))))
                continue;
            found[0][lane] = old;
            found[1][lane] = u64(old) >> 32;
        }
        if (instruction.result.kind == Operand::Vector)
            wave.write_lanes(instruction.result, type_of<T>(), found);
    };
}

template <class T, class Real> Run atomic_operation(std::string_view name) {
    using Signed = std::make_signed_t<T>;
    static const auto &table = *new Table<Run>{
        {"add add_u", atomic<T>([](T old, T data, T) { return old + data; })},
        {"sub sub_u", atomic<T>([](T old, T data, T) { return old - data; })},
        {"and and_b", atomic<T>([](T old, T data, T) { return old & data; })},
        {"or or_b", atomic<T>([](T old, T data, T) { return old | data; })},
        {"xor xor_b", atomic<T>([](T old, T data, T) { return old ^ data; })},
        {"umin min_u", atomic<T>([](T old, T data, T) { return std::min(old, data); })},
        {"umax max_u", atomic<T>([](T old, T data, T) { return std::max(old, data); })},
        {"smin min_i", atomic<Signed>([](Signed old, Signed data, Signed) { return std::min(old, data); })},
        {"smax max_i", atomic<Signed>([](Signed old, Signed data, Signed) { return std::max(old, data); })},
        {"inc inc_u", atomic<T>([](T old, T data, T) { return old >= data ? 0 : old + 1; })},
        {"dec dec_u", atomic<T>([](T old, T data, T) { return old == 0 || old > data ? data : old - 1; })},
        {"swap swap_b wrxchg_b storexchg_b", atomic<T>([](T, T data, T) { return data; })},
        {"cmpswap cmpswap_b cmpstore_b", atomic<T>([](T old, T data, T wanted) { return old == wanted ? data : old; })},
        {"cmpst_b", atomic<T>([](T old, T wanted, T data) { return old == wanted ? data : old; })},
        {"add_f", atomic<Real>([](Real old, Real data, Real) { return old + data; })},
        {"fmin min_f min_num_f", atomic<Real>([](Real old, Real data, Real) { return std::fmin(old, data); })},
        {"fmax max_f max_num_f", atomic<Real>([](Real old, Real data, Real) { return std::fmax(old, data); })},
    };
    return table[name];
}

bool remove(std::string &name, std::string_view part) {
    const size_t found = name.find(part);
    if (found != name.npos)
        name.erase(found, part.size());
    return found != name.npos;
}

// These three take a name without its address space.
Run find_atomic(std::string name) {
    remove(name, "atomic_");
    remove(name, "_rtn");
    if (remove(name, "_x2") || remove(name, "64"))
        return atomic_operation<u64, double>(name);
    remove(name, "32");
    return atomic_operation<u32, float>(name);
}

Run find_load(std::string_view name) {
    static const auto &table = *new Table<Run>{
        {"load_ubyte load_u8 read_u8", load_part<u8>},
        {"load_sbyte load_i8 read_i8", load_part<i8>},
        {"load_ushort load_short load_u16 load_b16 read_u16", load_part<u16>},
        {"load_sshort load_i16 read_i16", load_part<i16>},
        {"load_dword load_b32 read_b32", load<1>},
        {"load_dwordx2 load_b64 read_b64", load<2>},
        {"load_dwordx3 load_b96 read_b96", load<3>},
        {"load_dwordx4 load_b128 read_b128", load<4>},
        {"read2_b32 load_2addr_b32", load_two<1>},
        {"read2_b64 load_2addr_b64", load_two<2>},
    };
    return table[name];
}

Run find_store(std::string_view name) {
    static const auto &table = *new Table<Run>{
        {"store_byte store_b8 write_b8", store<1>},
        {"store_short store_b16 write_b16", store<2>},
        {"store_dword store_b32 write_b32", store<4>},
        {"store_dwordx2 store_b64 write_b64", store<8>},
        {"store_dwordx3 store_b96 write_b96", store<12>},
        {"store_dwordx4 store_b128 write_b128", store<16>},
        {"write2_b32 store_2addr_b32", store_two<4>},
        {"write2_b64 store_2addr_b64", store_two<8>},
    };
    return table[name];
}

u64 scalar_address(const Wave &wave, const Instruction &instruction) {
    return wave.read(instruction.sources[BASE]) + wave.read(instruction.sources[EXTRA]) + instruction.settings[OFFSET];
}

void load_scalars(Wave &wave, const Instruction &instruction) {
    const u32 bytes = 4 * instruction.result.words;
    const u8 *place = wave.memory->at(scalar_address(wave, instruction) / 4 * 4, bytes);
    if (instruction.result.kind == Operand::Scalar)
        memcpy(&wave.scalars[instruction.result.index], place, bytes);
}

template <class T> void load_scalar_part(Wave &wave, const Instruction &instruction) {
    T value;
    memcpy(&value, wave.memory->at(scalar_address(wave, instruction), sizeof value), sizeof value);
    wave.write(instruction.result, value);
}

// Takes the modifiers that steer caches, and tells whether they also ask an atomic operation for the old value.
bool take_cache_policy(Statement &statement) {
    for (const char *modifier : {"slc", "dlc", "scope"})
        statement.take(modifier);
    const bool coherent = statement.take("glc").has_value();
    return statement.take("th").value_or("").find("RETURN") != std::string::npos || coherent;
}

Instruction bind_scalar_load(Statement &statement) {
    static const auto &parts = *new Table<Run>{
        {"s_load_u8", load_scalar_part<u8>},
        {"s_load_i8", load_scalar_part<i8>},
        {"s_load_u16", load_scalar_part<u16>},
        {"s_load_i16", load_scalar_part<i16>},
    };
    take_cache_policy(statement);
    statement.operands.resize(3);
    Instruction instruction;
    instruction.run = parts[statement.name] ? parts[statement.name] : load_scalars;
    instruction.result = statement.operands[0];
    instruction.sources[BASE] = statement.operands[1];
    instruction.sources[EXTRA] = statement.operands[2];
    instruction.settings[OFFSET] = statement.take_number("offset");
    return instruction;
}

void assign_operands(Instruction &instruction, const Statement &statement, bool has_result, bool has_data) {
    Operand *const sources = instruction.sources;
    std::vector<Operand *> order;
    if (instruction.settings[SPACE] == Buffer) {
        order = {&sources[DATA], &sources[ADDRESS], &sources[BASE], &sources[EXTRA]};
        if (has_result)
            instruction.result = statement.operands.at(0);
    } else {
        if (has_result)
            order.push_back(&instruction.result);
        order.push_back(&sources[ADDRESS]);
        if (has_data)
            order.push_back(&sources[DATA]);
        order.push_back(&sources[instruction.settings[SPACE] == Shared ? EXTRA : BASE]);
    }
    for (size_t index = 0; index < std::min(order.size(), statement.operands.size()); index++)
        *order[index] = statement.operands[index];
}

} // namespace

Instruction bind_access(Statement &statement) {
    if (statement.starts("s_load_"))
        return bind_scalar_load(statement);
    static const auto &spaces = *new Table<std::optional<Space>>{
        {"ds", Shared}, {"scratch", Private}, {"global", Global}, {"flat", Flat}, {"buffer", Buffer},
    };
    const size_t prefix = statement.name.find('_');
    const auto space = spaces[statement.name.substr(0, prefix)];
    if (!space)
        return {};
    std::string name = statement.name.substr(prefix + 1);
    const bool high_half = remove(name, "_d16_hi"), half = high_half || remove(name, "_d16");
    const bool wide_steps = remove(name, "st64") || remove(name, "_stride64");
    const Run loads = find_load(name), stores = find_store(name);
    Instruction instruction;
    if (!(instruction.run = loads ? loads : stores ? stores : find_atomic(name)))
        return {};

    // The two offsets of a double access count elements.
    const i64 step = (name.ends_with("64") ? 8 : 4) * (wide_steps ? 64 : 1);
    instruction.settings[SPACE] = *space;
    instruction.settings[OFFSET] = statement.take_number("offset") + step * statement.take_number("offset0");
    instruction.settings[SECOND_OFFSET] = step * statement.take_number("offset1");
    statement.take("offen");
    const bool gives_old = take_cache_policy(statement) || statement.has("_rtn");
    assign_operands(instruction, statement, loads || (!stores && gives_old), !loads);
    if (half) {
        Operand &data = loads ? instruction.result : instruction.sources[DATA];
        data.select(high_half ? 16 : 0, 16);
        data.keep_rest = true;
    }
    return instruction;
}
