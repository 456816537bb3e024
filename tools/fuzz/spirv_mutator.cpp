// Reads modules with SPIRV-Tools, so that it shares no mistake with the reader under test.
#include "spirv_mutator.hpp"

#include "tools/fuzz/dice.hpp"

#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.hpp>

#include <algorithm>
#include <map>
#include <utility>

namespace muster::fuzz {
namespace {

using namespace spv;

struct Instruction {
    Op op = OpNop;
    uint32_t type = 0;
    uint32_t result = 0;
    std::vector<uint32_t> operands{};
    std::vector<size_t> ids{}; ///< Which of `operands` are ids.
};

/// The opcodes of a range take the same operands.
constexpr std::pair<Op, Op> families[] = {
    {OpIAdd, OpFMod},
    {OpLogicalEqual, OpLogicalAnd},
    {OpIEqual, OpSLessThanEqual},
    {OpFOrdEqual, OpFUnordGreaterThanEqual},
    {OpShiftRightLogical, OpBitwiseAnd},
    {OpConvertFToU, OpFConvert},
    {OpDPdx, OpFwidthCoarse},
    {OpAtomicIAdd, OpAtomicXor},
};

bool endsBlock(Op op) { return op >= OpBranch && op <= OpUnreachable; }
bool isMerge(Op op) { return op == OpLoopMerge || op == OpSelectionMerge; }
bool isOrdinary(Op op) {
    return !(op >= OpPhi && op <= OpUnreachable) && !(op >= OpFunction && op <= OpFunctionEnd) && op != OpVariable;
}

class Mutator {
public:
    explicit Mutator(uint64_t seed) : dice(seed) {}

    bool read(std::span<const uint32_t> words) {
        const auto keep = [](void* self, const spv_parsed_instruction_t* parsed) {
            Instruction made{static_cast<Op>(parsed->opcode), parsed->type_id, parsed->result_id};
            const size_t first = 1 + (made.type != 0) + (made.result != 0);
            made.operands.assign(parsed->words + first, parsed->words + parsed->num_words);
            for (const spv_parsed_operand_t& operand : std::span(parsed->operands, parsed->num_operands))
                if (operand.type == SPV_OPERAND_TYPE_ID || operand.type == SPV_OPERAND_TYPE_SCOPE_ID)
                    made.ids.push_back(operand.offset - first);
            static_cast<Mutator*>(self)->code.push_back(std::move(made));
            return SPV_SUCCESS;
        };
        static const spvtools::Context context(SPV_ENV_UNIVERSAL_1_6);
        spv_diagnostic silenced = nullptr;
        const bool parsed = spvBinaryParse(context.CContext(), this, words.data(), words.size(), nullptr, keep,
                                           &silenced) == SPV_SUCCESS;
        spvDiagnosticDestroy(silenced);
        if (!parsed || words[0] != MagicNumber) return false;
        header.assign(words.begin(), words.begin() + 5);
        return firstFunction() < code.size();
    }

    std::vector<uint32_t> write() const {
        std::vector<uint32_t> words = header;
        for (const Instruction& instruction : code) {
            const size_t start = words.size();
            words.push_back(instruction.op);
            for (uint32_t id : {instruction.type, instruction.result})
                if (id) words.push_back(id);
            words.insert(words.end(), instruction.operands.begin(), instruction.operands.end());
            words[start] |= static_cast<uint32_t>(words.size() - start) << 16;
        }
        return words;
    }

    void mutate() {
        constexpr bool (Mutator::* edits[])(size_t) = {
            &Mutator::replaceOperand, &Mutator::replaceOperand, &Mutator::replaceOpcode, &Mutator::changeConstant,
            &Mutator::changeLiteral,  &Mutator::remove,         &Mutator::copyHere,      &Mutator::splitBlock,
            &Mutator::joinBlocks,     &Mutator::retarget,       &Mutator::leave,         &Mutator::addExit,
            &Mutator::decorate,       &Mutator::addUndefined,   &Mutator::initialize,    &Mutator::wrap,
        };
        for (unsigned count = dice.oneOf({1, 1, 2, 3}); count > 0; --count) {
            typeOf.clear();
            for (const Instruction& instruction : code)
                if (instruction.type && instruction.op != OpFunction) typeOf[instruction.result] = instruction.type;
            const auto edit = dice.pick(edits);
            const size_t first = firstFunction();
            for (int tries = 0; tries < 50 && !(this->*edit)(first + dice.below(code.size() - first)); ++tries) {
            }
        }
    }

private:
    template <class Test>
    size_t find(const Test& test) const {
        return std::find_if(code.begin(), code.end(), test) - code.begin();
    }
    size_t firstFunction() const {
        return find([](const Instruction& i) { return i.op == OpFunction; });
    }
    size_t previous(Op op, size_t at) const {
        while (at > 0 && code[at].op != op) --at;
        return at;
    }
    uint32_t freshId() { return header[3]++; }
    void insert(size_t at, std::vector<Instruction> more) { code.insert(code.begin() + at, more.begin(), more.end()); }
    bool canInsertBefore(size_t at) const { return isOrdinary(code[at].op) && !isMerge(code[at - 1].op); }

    /// A value of this type from the globals, the function's first block or this block; 0 if there is none.
    uint32_t valueBefore(size_t at, uint32_t type) {
        std::vector<uint32_t> found;
        const auto collect = [&](size_t from, size_t to) {
            for (size_t i = from; i < to && !endsBlock(code[i].op); ++i)
                if (code[i].type == type && code[i].op != OpFunction) found.push_back(code[i].result);
        };
        collect(previous(OpFunction, at), at);
        collect(previous(OpLabel, at), at);
        if (found.empty() || dice.percent(40)) collect(0, firstFunction());
        return found.empty() ? 0 : dice.pick(found);
    }

    uint32_t conditionBefore(size_t at) {
        const size_t type = find([](const Instruction& i) { return i.op == OpTypeBool; });
        return type < code.size() ? valueBefore(at, code[type].result) : 0;
    }

    /// A merge block or continue target that was declared earlier in the function; 0 if there is none.
    uint32_t exitBefore(size_t at) {
        std::vector<uint32_t> found;
        for (size_t i = previous(OpFunction, at); i < at; ++i) {
            if (isMerge(code[i].op))
                for (size_t operand : code[i].ids) found.push_back(code[i].operands[operand]);
            if (code[i].op == OpLabel) std::erase(found, code[i].result);
        }
        return found.empty() ? 0 : dice.pick(found);
    }

    Instruction departure(size_t at) {
        if (dice.percent(25)) return {dice.oneOf({OpUnreachable, OpKill})};
        if (const uint32_t target = exitBefore(at); target && dice.percent(60)) return {OpBranch, 0, 0, {target}};
        const uint32_t type = code[previous(OpFunction, at)].type;
        const bool isVoid =
            find([&](const Instruction& i) { return i.result == type && i.op == OpTypeVoid; }) < code.size();
        return isVoid ? Instruction{OpReturn} : Instruction{OpReturnValue, 0, 0, {valueBefore(at, type)}};
    }

    void renameInPhis(uint32_t from, uint32_t to) {
        for (Instruction& instruction : code)
            if (instruction.op == OpPhi)
                std::replace(instruction.operands.begin(), instruction.operands.end(), from, to);
    }

    /// The label for the rest of the block that holds `at`, which the caller is about to split.
    uint32_t labelForRest(size_t at) {
        const uint32_t label = freshId();
        renameInPhis(code[previous(OpLabel, at)].result, label);
        return label;
    }

    bool replaceOperand(size_t at) {
        if (code[at].ids.empty()) return false;
        uint32_t& id = code[at].operands[dice.pick(code[at].ids)];
        const uint32_t other = typeOf.contains(id) ? valueBefore(at, typeOf[id]) : 0;
        return other && std::exchange(id, other) != other;
    }

    bool replaceOpcode(size_t at) {
        for (const auto& [first, last] : families)
            if (code[at].op >= first && code[at].op <= last) {
                code[at].op = static_cast<Op>(dice.between(first, last));
                return true;
            }
        return false;
    }

    uint32_t interestingWord() {
        return dice.oneOf<uint32_t>(
            {0, 1, 2, 3, 31, 32, 64, 0xffff, ~0U, 0x7fffffff, 0x80000000, 0x7f800000, 0x3f800000});
    }

    bool changeConstant(size_t /*at*/) {
        Instruction& constant = code[dice.below(code.size())];
        if (constant.op != OpConstant) return false;
        if (dice.percent(70))
            dice.pick(constant.operands) = interestingWord();
        else if (dice.percent(50))
            constant.op = OpSpecConstant;
        else
            constant = {dice.oneOf({OpConstantNull, OpUndef}), constant.type, constant.result};
        return true;
    }

    bool changeLiteral(size_t at) {
        Instruction& instruction = code[at];
        if (instruction.operands.empty()) return false;
        const size_t operand = dice.below(instruction.operands.size());
        if (std::count(instruction.ids.begin(), instruction.ids.end(), operand)) return false;
        instruction.operands[operand] =
            instruction.op == OpExtInst ? dice.below(82) : dice.oneOf({0U, 1U, 2U, 3U, ~0U});
        return true;
    }

    bool remove(size_t at) {
        const Instruction gone = code[at];
        const uint32_t substitute = gone.result ? valueBefore(at, gone.type) : 0;
        if (!isOrdinary(gone.op)) return false;
        code.erase(code.begin() + at);
        if (substitute)
            for (Instruction& instruction : code)
                for (size_t operand : instruction.ids)
                    if (instruction.operands[operand] == gone.result) instruction.operands[operand] = substitute;
        return true;
    }

    /// Copies an instruction from anywhere, a call or a barrier for choice, and gives it operands that are at hand.
    bool copyHere(size_t at) {
        Instruction copy = code[dice.between(firstFunction(), code.size() - 1)];
        if (!canInsertBefore(at) || !isOrdinary(copy.op)) return false;
        if (copy.op != OpFunctionCall && copy.op != OpControlBarrier && dice.percent(80)) return false;
        if (copy.op != OpControlBarrier)
            for (size_t operand : copy.ids)
                if (uint32_t& id = copy.operands[operand]; typeOf.contains(id)) id = valueBefore(at, typeOf[id]);
        if (copy.result) copy.result = freshId();
        insert(at, {copy});
        return true;
    }

    bool splitBlock(size_t at) {
        if (!canInsertBefore(at)) return false;
        const uint32_t rest = labelForRest(at);
        insert(at, {{OpBranch, 0, 0, {rest}}, {OpLabel, 0, rest}});
        return true;
    }

    /// Joining is how calls get into loop headers, and how loops come to have one block.
    bool joinBlocks(size_t at) {
        if (code[at].op != OpLabel || code[at - 1].op != OpBranch || code[at - 1].operands[0] != code[at].result)
            return false;
        const uint32_t gone = code[at].result;
        const uint32_t kept = code[previous(OpLabel, at - 1)].result;
        code.erase(code.begin() + at - 1, code.begin() + at + 1);
        renameInPhis(gone, kept);
        if (code[at - 2].op != OpLoopMerge) return true;
        if (code[at - 2].operands[1] == gone) code[at - 2].operands[1] = kept;
        const auto merge = code.begin() + at - 2;
        std::rotate(merge, merge + 1,
                    std::find_if(merge, code.end(), [](const Instruction& i) { return endsBlock(i.op); }));
        return true;
    }

    bool retarget(size_t at) {
        Instruction& branch = code[at];
        if (branch.op != OpBranchConditional && branch.op != OpSwitch) return false;
        if (branch.ids.size() < 2) return false;
        const auto anyTarget = [&]() -> uint32_t& {
            return branch.operands[branch.ids[dice.between(1, branch.ids.size() - 1)]];
        };
        uint32_t& target = anyTarget();
        if (dice.percent(30))
            std::swap(target, anyTarget());
        else
            target = dice.percent(30) ? anyTarget() : exitBefore(at);
        return true;
    }

    bool leave(size_t at) {
        if (!endsBlock(code[at].op) || isMerge(code[at - 1].op)) return false;
        code[at] = departure(at);
        return true;
    }

    bool addExit(size_t at) {
        const uint32_t condition = conditionBefore(at);
        if (!canInsertBefore(at) || !condition) return false;
        const Instruction out = departure(at);
        const uint32_t rest = labelForRest(at);
        const uint32_t then = freshId();
        if (out.op == OpBranch && dice.percent(50))
            insert(at, {{OpBranchConditional, 0, 0, {condition, out.operands[0], rest}}, {OpLabel, 0, rest}});
        else
            insert(at, {{OpSelectionMerge, 0, 0, {rest, 0}},
                        {OpBranchConditional, 0, 0, {condition, then, rest}},
                        {OpLabel, 0, then},
                        out,
                        {OpLabel, 0, rest}});
        return true;
    }

    /// Puts the instruction in a loop of one block, or in a continue construct of its own.
    bool wrap(size_t at) {
        const uint32_t condition = conditionBefore(at);
        if (!canInsertBefore(at) || !condition) return false;
        const uint32_t rest = labelForRest(at);
        const uint32_t head = freshId();
        const uint32_t latch = dice.percent(50) ? head : freshId();
        const Instruction merge{OpLoopMerge, 0, 0, {rest, latch, dice.below(2)}};
        insert(at + 1, {{OpBranchConditional, 0, 0, {condition, head, rest}}, {OpLabel, 0, rest}});
        if (latch == head)
            insert(at + 1, {merge});
        else
            insert(at, {merge, {OpBranch, 0, 0, {latch}}, {OpLabel, 0, latch}});
        insert(at, {{OpBranch, 0, 0, {head}}, {OpLabel, 0, head}});
        return true;
    }

    bool decorate(size_t at) {
        if (!code[at].type) return false;
        const uint32_t decoration =
            dice.oneOf({DecorationRelaxedPrecision, DecorationNoContraction, DecorationNonUniform, DecorationVolatile});
        const size_t firstType =
            find([](const Instruction& i) { return i.op >= OpTypeVoid && i.op <= OpTypeForwardPointer; });
        insert(std::min(firstType, at), {{OpDecorate, 0, 0, {code[at].result, decoration}}});
        return true;
    }

    bool addUndefined(size_t at) {
        if (!code[at].type || !isOrdinary(code[at].op)) return false;
        const uint32_t copied = valueBefore(at, code[at].type);
        code[at] = copied && dice.percent(50) ? Instruction{OpCopyObject, code[at].type, code[at].result, {copied}}
                                              : Instruction{OpUndef, code[at].type, code[at].result};
        return true;
    }

    bool initialize(size_t at) {
        if (code[at].op != OpVariable || code[at].operands.size() != 1) return false;
        const size_t pointer =
            find([&](const Instruction& i) { return i.result == code[at].type && i.op == OpTypePointer; });
        if (pointer == code.size()) return false;
        const uint32_t zero = freshId();
        code[at].operands.push_back(zero);
        insert(firstFunction(), {{OpConstantNull, code[pointer].operands[1], zero}});
        return true;
    }

    random::Dice dice;
    std::vector<uint32_t> header;
    std::vector<Instruction> code;
    std::map<uint32_t, uint32_t> typeOf;
};

} // namespace

std::vector<uint32_t> mutateModule(std::span<const uint32_t> words, uint64_t seed) {
    Mutator mutator(seed);
    if (!mutator.read(words)) return {};
    mutator.mutate();
    return mutator.write();
}

} // namespace muster::fuzz
