// Runs one kernel: its workgroups one after the other, and the waves of each in turn from barrier to barrier.
//
// So there is no timing, and no race or missing wait can show.
#include <sysexits.h>
#include <unistd.h>

#include <cstdio>

#include "program.h"
#include "wave.h"

namespace {

using Triple = std::array<u32, 3>;

// Cards hand out shared and private memory in steps, and kernels get away with using all of the last one.
constexpr u32 SHARED_STEP = 512, SCRATCH_STEP = 16;

u32 divide_up(u32 value, u32 step) { return (u64(value) + step - 1) / step; }

// The kernel descriptor, which says how the registers are to be filled at the start.
struct Descriptor {
    enum Wanted { ScratchBuffer, Packet, Queue, Arguments, DispatchId, FlatScratch, ScratchSize, Wave32 = 10 };

    u8 sizes[16];
    i64 entry_offset;
    u8 reserved[24];
    u32 resources1, resources2;
    u16 properties;

    bool wants(Wanted what) const { return properties >> what & 1; }
    int user_registers() const { return resources2 >> 1 & 31; }
    bool wants_group_id(int axis) const { return resources2 >> (7 + axis) & 1; }
    bool wants_group_info() const { return resources2 >> 10 & 1; }
    int item_axes() const { return (resources2 >> 11 & 3) + 1; }
    bool rounds_to_nearest() const { return (resources1 >> 12 & 15) == 0; }
};

class Dispatch {
  public:
    explicit Dispatch(const launch &given)
        : given(given), packet(*given.packet), generation(generation_of(given.target)), memory(given) {
        memcpy(&descriptor, memory.at(packet.descriptor, sizeof descriptor), sizeof descriptor);
        if (!descriptor.rounds_to_nearest())
            throw NotModelled{"a rounding mode other than to nearest"};
        width = generation >= 10 && descriptor.wants(Descriptor::Wave32) ? 32 : 64;
        waves.resize(divide_up(packet.workgroup[0] * packet.workgroup[1] * packet.workgroup[2], width));
        shared.resize(divide_up(packet.shared_bytes, SHARED_STEP) * SHARED_STEP);
        scratch_per_lane = divide_up(packet.private_bytes, SCRATCH_STEP) * SCRATCH_STEP;
        scratch.resize(waves.size() * width * scratch_per_lane);

        // A queue has a thread of its own and one card, so its programs need no lock.
        thread_local std::map<std::pair<u64, int>, Program> programs;
        program = &programs.try_emplace({packet.descriptor, width}, given.target, width).first->second;
        program->forget_if_replaced(memory);
    }

    void run() {
        Triple counts;
        for (int axis = 0; axis < 3; axis++)
            counts[axis] = packet.workgroup[axis] ? divide_up(packet.grid[axis], packet.workgroup[axis]) : 0;
        for (u32 z = 0; z < counts[2]; z++)
            for (u32 y = 0; y < counts[1]; y++)
                for (u32 x = 0; x < counts[0]; x++)
                    run_workgroup({x, y, z});
    }

  private:
    void run_workgroup(Triple group) {
        // The grid may end within its last workgroup.
        Triple size;
        for (int axis = 0; axis < 3; axis++) {
            const u32 whole = packet.workgroup[axis];
            size[axis] = std::min(whole, packet.grid[axis] - group[axis] * whole);
        }
        const std::span used(waves.data(), divide_up(size[0] * size[1] * size[2], width));
        for (u32 index = 0; index < used.size(); index++) {
            reset(used[index], index);
            fill_scalars(used[index], group, index, used.size());
            fill_item_ids(used[index], size, index * width);
        }
        for (bool unfinished = true; unfinished;) {
            bool sleeping = unfinished = false;
            for (Wave &wave : used) {
                if (wave.state == Wave::Running || wave.state == Wave::Sleeping)
                    resume(wave);
                sleeping |= wave.state == Wave::Sleeping;
                unfinished |= wave.state != Wave::Ended;
            }
            for (Wave &wave : used)
                if (wave.state == Wave::AtBarrier && !sleeping)
                    wave.state = Wave::Running;
        }
    }

    void reset(Wave &wave, u32 index) {
        wave.state = Wave::Running;
        wave.width = width;
        wave.all_lanes = ~u64(0) >> (64 - width);
        wave.pc = packet.descriptor + descriptor.entry_offset;
        wave.scc = false;
        memset(wave.scalars, 0, sizeof wave.scalars);
        wave.memory = &memory;
        wave.shared = shared;
        wave.scratch = scratch.data() + size_t(index) * width * scratch_per_lane;
        wave.scratch_per_lane = scratch_per_lane;
    }

    void fill_scalars(Wave &wave, Triple group, u32 index, u32 wave_count) const {
        u32 *next = wave.scalars;
        auto give = [&](Descriptor::Wanted what, u64 value) {
            if (descriptor.wants(what)) {
                *next++ = value;
                *next++ = value >> 32;
            }
        };
        // A wave knows its own private memory, so the addresses through which a kernel would find it are all 0.
        give(Descriptor::ScratchBuffer, 0);
        give(Descriptor::ScratchBuffer, u64(BUFFER_PER_LANE) << 32);
        give(Descriptor::Packet, reinterpret_cast<u64>(&packet));
        give(Descriptor::Queue, given.queue);
        give(Descriptor::Arguments, packet.arguments);
        give(Descriptor::DispatchId, given.index);
        give(Descriptor::FlatScratch, 0);
        if (descriptor.wants(Descriptor::ScratchSize))
            *next = scratch_per_lane;

        next = wave.scalars + descriptor.user_registers();
        for (int axis = 0; axis < 3; axis++)
            if (descriptor.wants_group_id(axis))
                *next++ = group[axis];
        if (descriptor.wants_group_info())
            *next = u32(index == 0) << 31 | index << 6 | wave_count;
        if (generation >= 12) {
            wave.scalars[TRAP_TEMPORARIES + 7] = group[1] | group[2] << 16;
            wave.scalars[TRAP_TEMPORARIES + 8] = index << 25;
            wave.scalars[TRAP_TEMPORARIES + 9] = group[0];
        }
    }

    void fill_item_ids(Wave &wave, Triple size, u32 first) const {
        const int lanes = std::min<u32>(width, size[0] * size[1] * size[2] - first);
        wave.set_active(~u64(0) >> (64 - lanes));
        Triple id{first % size[0], first / size[0] % size[1], first / size[0] / size[1]};
        for (int lane = 0; lane < lanes; lane++) {
            if (generation >= 11)
                wave.vectors[0][lane] = id[0] | id[1] << 10 | id[2] << 20;
            else
                for (int axis = 0; axis < std::min(descriptor.item_axes(), 3); axis++)
                    wave.vectors[axis][lane] = id[axis];
            for (int axis = 0; axis < 3 && ++id[axis] == size[axis]; axis++)
                id[axis] = 0;
        }
    }

    // Until the wave ends or has to wait.
    void resume(Wave &wave) {
        wave.state = Wave::Running;
        const Instruction *instruction = program->at(wave.pc, memory);
        for (;;) {
            const u64 after = wave.pc += instruction->size;
            try {
                if (wave.state == Wave::Running) [[likely]]
                    instruction->run(wave, *instruction);
                else
                    run_indexed(wave, *instruction);
            } catch (const NotModelled &gap) {
                throw NotModelled{gap.what + ", in " + instruction->text};
            }
            if (wave.state != Wave::Running && wave.state != Wave::Indexing)
                return;
            const Instruction *&following = wave.pc == after ? instruction->next : instruction->jumped_to;
            if (!following || following->address != wave.pc) [[unlikely]]
                following = program->at(wave.pc, memory);
            instruction = following;
        }
    }

    // M0 holds the index in its low byte, and from bit 12 which of three sources and the result it applies to.
    [[gnu::noinline]] static void run_indexed(Wave &wave, const Instruction &original) {
        Instruction instruction = original;
        Operand *const sources = instruction.sources;
        Operand *const operands[] = {&sources[0], &sources[1], &sources[2], &instruction.result};
        for (int place = 0; place < 4; place++)
            if (operands[place]->kind == Operand::Vector && wave.scalars[M0] >> (12 + place) & 1)
                operands[place]->index = (operands[place]->index + wave.scalars[M0]) % SPARE;
        instruction.run(wave, instruction);
    }

    const launch &given;
    const struct packet &packet;
    const int generation;
    Memory memory;
    Descriptor descriptor;
    int width;
    u32 scratch_per_lane;
    Program *program;
    std::vector<Wave> waves;
    std::vector<u8> shared, scratch;
};

} // namespace

extern "C" [[gnu::visibility("default")]] outcome execute(const launch *given) {
    try {
        Dispatch(*given).run();
        return {FINISHED, 0};
    } catch (const Fault &fault) {
        return fault;
    } catch (const NotModelled &gap) {
        // The runtime is not told, so that no test can mistake a gap in the simulation for a fault of ROCm.
        fprintf(stderr, "simulated %s: not modelled: %s (kernel %s)\n", given->target, gap.what.c_str(), given->kernel);
        _exit(EX_SOFTWARE);
    }
}
