// Decodes machine code with LLVM's disassembler, whose mnemonics change far less between cards than their encodings.
#include "program.h"

#include <dlfcn.h>

#include <cstring>
#include <mutex>

namespace {

constexpr u64 LONGEST_INSTRUCTION = 20;

class Disassembler {
  public:
    Disassembler() {
        // Each release of ROCm brings another LLVM. Its code object manager is linked to the right one.
        for (const char *name : {"libamd_comgr.so.3", "libamd_comgr.so.2"})
            if (!library)
                library = dlopen(name, RTLD_LAZY);
        if (!library)
            throw NotModelled{"a system without libamd_comgr, through which LLVM is found"};
        for (std::string part : {"TargetInfo", "TargetMC", "Disassembler"})
            function<void()>("LLVMInitializeAMDGPU" + part)();
    }

    // Gives the instruction's size, or 0 if the bytes mean nothing to this card.
    size_t disassemble(const std::string &target, int wave_width, u8 *bytes, u64 available, std::string &text) {
        std::lock_guard one_at_a_time(lock);
        void *&context = contexts[{target, wave_width}];
        if (!context)
            context = create(target, wave_width);
        static auto *read = function<size_t(void *, u8 *, u64, u64, char *, size_t)>("LLVMDisasmInstruction");
        char line[512] = "";
        size_t size = read(context, bytes, std::min(available, LONGEST_INSTRUCTION), 0, line, sizeof line);
        text = line + strspn(line, " \t");
        return size;
    }

  private:
    template <class Signature> Signature *function(const std::string &name) const {
        if (void *found = dlsym(library, name.c_str()))
            return reinterpret_cast<Signature *>(found);
        throw NotModelled{"a libamd_comgr whose LLVM lacks " + name};
    }

    void *create(const std::string &target, int wave_width) const {
        const char *features = generation_of(target) < 10 ? ""
                               : wave_width == 32         ? "+wavefrontsize32,-wavefrontsize64"
                                                          : "-wavefrontsize32,+wavefrontsize64";
        using Create = void *(const char *, const char *, const char *, void *, int, void *, void *);
        return function<Create>("LLVMCreateDisasmCPUFeatures")("amdgcn-amd-amdhsa", target.c_str(), features, nullptr,
                                                               0, nullptr, nullptr);
    }

    void *library = nullptr;
    std::mutex lock;
    std::map<std::pair<std::string, int>, void *> contexts;
};

// On gfx8 and gfx9 the long form of v_cmpx writes its mask to any pair of registers as well as to EXEC, and rocBLAS
// relies on that. LLVM 21 accepts only EXEC there, so it is shown that, and the pair is put back in the text.
size_t disassemble_cmpx(Disassembler &disassembler, const std::string &target, const u8 *bytes, std::string &text) {
    u8 changed[8];
    memcpy(changed, bytes, sizeof changed);
    changed[0] = EXEC;
    const size_t size = disassembler.disassemble(target, 64, changed, sizeof changed, text);
    const size_t mask = text.find(" exec,");
    if (!size || !text.starts_with("v_cmpx") || mask == text.npos || bytes[0] > VCC)
        return 0;
    text.replace(mask, strlen(" exec"), " s[" + std::to_string(bytes[0]) + ":" + std::to_string(bytes[0] + 1) + "]");
    return size;
}

Instruction bind(std::string_view text, int generation) {
    if (size_t middle = text.find(" :: "); middle != text.npos) {
        Statement first = parse(text.substr(0, middle), generation);
        Statement second = parse(text.substr(middle + 4), generation);
        return bind_pair(first, second);
    }
    const Statement statement = parse(text, generation);
    for (auto binder : {bind_exchange, bind_access, bind_scalar, bind_vector}) {
        Statement rest = statement;
        Instruction instruction = binder(rest);
        if (!instruction.run)
            continue;
        if (!rest.modifiers.empty())
            throw NotModelled{"the modifier " + rest.modifiers.begin()->first};
        return instruction;
    }
    return {};
}

} // namespace

int generation_of(std::string_view target) { return std::stoi(std::string(target.substr(3, target.size() - 5))); }

Program::Program(const std::string &target, int wave_width) : target(target), wave_width(wave_width) {}

const Instruction *Program::at(u64 address, Memory &memory) {
    auto found = instructions.find(address);
    if (found == instructions.end())
        found = instructions.emplace(address, decode(address, memory)).first;
    return &found->second;
}

void Program::forget_if_replaced(Memory &memory) {
    for (const auto &[address, instruction] : instructions) {
        const u8 *bytes = memory.find(address);
        if (!bytes || memory.bytes_from(address) < instruction.size ||
            memcmp(bytes, instruction.encoding.data(), instruction.size))
            return instructions.clear();
    }
}

Instruction Program::decode(u64 address, Memory &memory) const {
    // Like the tables of instructions, it is never destroyed: a kernel may still be running when the process exits.
    static auto &disassembler = *new Disassembler;
    u8 *bytes = memory.at(address, 4);
    std::string text;
    size_t size = disassembler.disassemble(target, wave_width, bytes, memory.bytes_from(address), text);
    if (!size && generation_of(target) < 10 && memory.bytes_from(address) >= 8)
        size = disassemble_cmpx(disassembler, target, bytes, text);
    if (!size)
        throw Fault{ILLEGAL_INSTRUCTION, address};
    Instruction instruction;
    try {
        instruction = bind(text, generation_of(target));
    } catch (const NotModelled &gap) {
        throw NotModelled{gap.what + ", in " + text};
    }
    if (!instruction.run)
        throw NotModelled{text};
    instruction.address = address;
    instruction.size = size;
    instruction.text = text;
    instruction.encoding.assign(bytes, bytes + size);
    return instruction;
}
