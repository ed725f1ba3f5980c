// A kernel's instructions, each decoded when a wave first reaches it.
#pragma once
#include <unordered_map>

#include "memory.h"

// 8 for gfx803, 10 for gfx1030.
int generation_of(std::string_view target);

class Program {
  public:
    // The target is the card's, whatever the code was built for. That is what makes a wrong override fail.
    Program(const std::string &target, int wave_width);

    const Instruction *at(u64 address, Memory &);
    // Starts afresh if other code has been loaded in this one's place.
    void forget_if_replaced(Memory &);

  private:
    Instruction decode(u64 address, Memory &) const;

    std::string target;
    int wave_width;
    std::unordered_map<u64, Instruction> instructions;
};
