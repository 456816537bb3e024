#include "damage.hpp"

#include "ir/grammar.hpp"
#include "tools/fuzz/dice.hpp"

#include <algorithm>
#include <utility>

namespace muster::test {
namespace {

constexpr size_t headerWords = 5;

class Vandal {
public:
    Vandal(std::span<const uint32_t> words, uint64_t seed)
        : dice(seed), header(words.begin(), words.begin() + headerWords) {
        for (size_t at = headerWords; at < words.size(); at += words[at] >> 16) {
            const auto instruction = words.subspan(at, words[at] >> 16);
            const Op op = static_cast<Op>(words[at] & 0xFFFF);
            // These are most of a small module, and edits to them change little.
            if (op != OpLine && op != OpName && op != OpMemberName && op != OpString && op != OpSource)
                targets.push_back(code.size());
            code.emplace_back(instruction.begin(), instruction.end());
        }
    }

    std::vector<uint32_t> run() {
        for (unsigned edits = dice.oneOf({1U, 1U, 1U, 2U, 3U}); edits > 0; --edits) edit(code[dice.pick(targets)]);
        std::vector<uint32_t> words = header;
        for (Instruction& instruction : code) {
            instruction[0] = static_cast<uint32_t>(instruction.size()) << 16 | (instruction[0] & 0xFFFF);
            words.insert(words.end(), instruction.begin(), instruction.end());
        }
        return words;
    }

private:
    using Instruction = std::vector<uint32_t>;

    static Op opcodeOf(const Instruction& instruction) { return static_cast<Op>(instruction[0] & 0xFFFF); }
    static size_t resultAt(const Instruction& instruction) {
        const grammar::OpcodeRow& row = grammar::of(opcodeOf(instruction));
        const size_t at = row.hasType ? 2 : 1;
        return row.hasResult && at < instruction.size() ? at : 0;
    }

    /// The result of another instruction with the opcode that defines `id`: a label for a label, and so on.
    uint32_t lookalikeOf(uint32_t id) {
        const auto defines = [id](const Instruction& each) {
            return resultAt(each) != 0 && each[resultAt(each)] == id;
        };
        const auto definition = std::ranges::find_if(code, defines);
        std::vector<uint32_t> found;
        for (const Instruction& each : code)
            if (definition != code.end() && opcodeOf(each) == opcodeOf(*definition) && resultAt(each) != 0)
                found.push_back(each[resultAt(each)]);
        return found.empty() ? id + 1 : dice.pick(found);
    }

    void changeOperand(uint32_t& word) {
        switch (dice.below(8)) {
        case 0:
            word = dice.oneOf({0U, 1U, 2U, 3U, 4U, 8U, 16U, 32U, 64U, 0x7FFFFFFFU, 0x80000000U, 0xFFFFFFFFU});
            break;
        case 1: word += dice.percent(50) ? 1 : UINT32_MAX; break;
        case 2: word ^= 1U << dice.below(dice.percent(70) ? 7 : 32); break;
        case 3:
        case 4: word = dice.below(header[3]); break;
        default: word = lookalikeOf(word);
        }
    }

    /// Mostly for one whose result and type are where this one's are.
    void changeOpcode(Instruction& instruction) {
        const grammar::OpcodeRow& before = grammar::of(opcodeOf(instruction));
        const bool staysNear = dice.percent(50);
        for (int tries = 0; tries < 1000; ++tries) {
            const uint32_t number = staysNear ? (instruction[0] + dice.below(21) - 10) & 0xFFFF
                                              : dice.below(dice.percent(80) ? 405 : grammar::opcodeLimit);
            const grammar::OpcodeRow& row = grammar::of(static_cast<Op>(number));
            if (*row.name == 0 || row.hasType != before.hasType || row.hasResult != before.hasResult ||
                (!staysNear && row.operands.count != before.operands.count))
                continue;
            instruction[0] = number;
            return;
        }
    }

    void edit(Instruction& instruction) {
        const auto position = static_cast<size_t>(&instruction - code.data());
        const size_t at = instruction.size() > 1 ? 1 + dice.below(instruction.size() - 1) : 0;
        const unsigned kind = dice.below(20);
        if (kind < 12) {
            if (at != 0 && at != resultAt(instruction)) changeOperand(instruction[at]);
        } else if (kind < 15) {
            changeOpcode(instruction);
        } else if (kind == 15) {
            instruction = {static_cast<uint32_t>(OpNop)};
        } else if (kind == 16) {
            instruction.push_back(instruction[at]);
        } else if (kind == 17) {
            if (at != 0) instruction.pop_back();
        } else {
            std::swap(instruction, code[std::min(position + dice.between(1, 6), code.size() - 1)]);
        }
    }

    random::Dice dice;
    std::vector<uint32_t> header;
    std::vector<Instruction> code;
    std::vector<size_t> targets;
};

} // namespace

std::vector<uint32_t> damageModule(std::span<const uint32_t> words, uint64_t seed) { return Vandal(words, seed).run(); }

} // namespace muster::test
