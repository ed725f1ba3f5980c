// Splits a line of LLVM's disassembly into a mnemonic, operands and modifiers.
#include <charconv>

#include "wave.h"

namespace {

using std::string_view;

// Spaces and commas separate words, except within brackets.
std::vector<string_view> words_of(string_view text) {
    std::vector<string_view> words;
    size_t start = 0;
    int depth = 0;
    for (size_t at = 0; at <= text.size(); at++) {
        char letter = at < text.size() ? text[at] : ' ';
        depth += (letter == '(' || letter == '[') - (letter == ')' || letter == ']');
        if (depth || (letter != ' ' && letter != '\t' && letter != ','))
            continue;
        if (at > start)
            words.push_back(text.substr(start, at - start));
        start = at + 1;
    }
    return words;
}

bool unwrap(string_view &word, string_view before, string_view after = "") {
    if (word.size() <= before.size() + after.size() || !word.starts_with(before) || !word.ends_with(after))
        return false;
    word = word.substr(before.size(), word.size() - before.size() - after.size());
    return true;
}

std::optional<i64> integer(string_view word) {
    bool negative = unwrap(word, "-");
    int base = unwrap(word, "0x") ? 16 : 10;
    u64 value;
    auto [end, error] = std::from_chars(word.begin(), word.end(), value, base);
    if (error != std::errc() || end != word.end())
        return {};
    return negative ? -value : value;
}

std::optional<Operand> number(string_view word) {
    if (auto value = integer(word))
        return Operand{.kind = word.starts_with("0x") ? Operand::Literal : Operand::Integer, .constant = u64(*value)};
    double value;
    if (std::from_chars(word.begin(), word.end(), value).ptr != word.end())
        return {};
    return Operand{.kind = Operand::Real, .constant = to_bits(value)};
}

std::optional<Operand> named(string_view word) {
    static const auto &operands = *new std::map<string_view, Operand>{
        {"vcc", Operand::scalar(VCC, 2)},
        {"vcc_lo", Operand::scalar(VCC, 1)},
        {"vcc_hi", Operand::scalar(VCC + 1, 1)},
        {"exec", Operand::scalar(EXEC, 2)},
        {"exec_lo", Operand::scalar(EXEC, 1)},
        {"exec_hi", Operand::scalar(EXEC + 1, 1)},
        {"flat_scratch", Operand::scalar(FLAT_SCRATCH, 2)},
        {"flat_scratch_lo", Operand::scalar(FLAT_SCRATCH, 1)},
        {"flat_scratch_hi", Operand::scalar(FLAT_SCRATCH + 1, 1)},
        {"m0", Operand::scalar(M0, 1)},
        {"null", {}},
        {"off", {}},
        {"src_scc", {.kind = Operand::Condition}},
        {"src_shared_base", {.kind = Operand::Integer, .constant = SHARED_APERTURE}},
        {"src_private_base", {.kind = Operand::Integer, .constant = PRIVATE_APERTURE}},
    };
    auto found = operands.find(word);
    return found == operands.end() ? std::nullopt : std::optional(found->second);
}

// Such as v3, v3.h, s[4:7] or ttmp9.
std::optional<Operand> registers(string_view word) {
    Operand operand{.kind = Operand::Scalar};
    if (unwrap(word, "ttmp"))
        operand.index = TRAP_TEMPORARIES;
    else if (unwrap(word, "v"))
        operand.kind = Operand::Vector;
    else if (!unwrap(word, "s"))
        return {};
    if (bool high = unwrap(word, "", ".h"); high || unwrap(word, "", ".l"))
        operand.select(high ? 16 : 0, 16);
    size_t colon = unwrap(word, "[", "]") ? word.find(':') : word.npos;
    auto first = integer(word.substr(0, colon)), last = colon == word.npos ? first : integer(word.substr(colon + 1));
    if (!first || !last)
        return {};
    operand.index += *first;
    operand.words = *last - *first + 1;
    return operand;
}

std::optional<Operand> operand(string_view word) {
    if (auto constant = number(word))
        return constant;
    bool negate = unwrap(word, "-") || unwrap(word, "neg(", ")");
    bool absolute = unwrap(word, "|", "|") || unwrap(word, "abs(", ")");
    bool sign_extend = unwrap(word, "sext(", ")");
    unwrap(word, "lit(", ")");
    for (auto read : {named, registers, number})
        if (auto found = read(word)) {
            found->negate = negate;
            found->absolute = absolute;
            found->sign_extend = sign_extend;
            return found;
        }
    return {};
}

} // namespace

Statement parse(string_view text, int generation) {
    auto words = words_of(text);
    string_view name = words.at(0);
    // The encoding says nothing that the operands and modifiers do not.
    for (string_view encoding : {"_dpp", "_sdwa", "_e32", "_e64"})
        unwrap(name, "", encoding);
    Statement statement{std::string(name), {}, {}, generation};
    for (string_view word : std::span(words).subspan(1))
        if (auto found = operand(word))
            statement.operands.push_back(*found);
        else {
            // Written as name, name:value or name(value).
            size_t end = std::min(word.find_first_of(":("), word.size());
            string_view value = word.substr(end);
            if (!unwrap(value, ":"))
                unwrap(value, "(", ")");
            statement.modifiers.emplace(word.substr(0, end), value);
        }
    return statement;
}

std::optional<std::string> Statement::take(const std::string &modifier) {
    auto found = modifiers.extract(modifier);
    return found ? std::optional(found.mapped()) : std::nullopt;
}

i64 Statement::take_number(const std::string &modifier, i64 otherwise) {
    auto text = take(modifier);
    if (!text)
        return otherwise;
    if (auto value = integer(*text))
        return *value;
    throw NotModelled{"the modifier " + modifier};
}

u32 Statement::take_list(const std::string &modifier, u32 otherwise, int width) {
    auto text = take(modifier);
    if (!text)
        return otherwise;
    u32 packed = 0;
    int shift = 0;
    for (char letter : *text)
        if (letter >= '0' && letter <= '9') {
            packed |= (letter - '0') << shift;
            shift += width;
        }
    return packed;
}
