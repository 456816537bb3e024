#include "ir/reader.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/decorations.hpp"
#include "ir/limits.hpp"
#include "ir/operand_decoder.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

namespace muster {
namespace {

constexpr uint32_t headerWords = 5;

class Reader {
public:
    Reader(Module& target, std::span<const uint32_t> binary)
        : module(target), words(binary), input(static_cast<uint32_t>(target.inputs.size() - 1)) {}

    void run() {
        readHeader();
        defineResults();
        for (at = headerWords; at < words.size(); at += words[at] >> 16) readInstruction();
        at = 0;
        if (function != Id::None) refuse("the last function has no OpFunctionEnd");
        if (!hasMemoryModel) refuse("the module has no OpMemoryModel");
    }

private:
    [[noreturn]] void refuse(const std::string& message, RuleId rule = RuleId::InvalidSpirv,
                             const char* fix = "build the module again; the file is damaged or isn't SPIR-V") const {
        throw Refusal(rule, message, fix, {.file = module.inputs[input].path, .wordOffset = at});
    }

    Op opcode() const { return static_cast<Op>(words[at] & 0xFFFF); }
    [[noreturn]] void refuseInstruction(const char* problem) const { refuse(std::string(nameOf(opcode())) + problem); }

    void readHeader() {
        if (words.size() < headerWords || words[0] != spv::MagicNumber) refuse("the SPIR-V header is missing");
        if (words[1] < 0x10000 || words[1] > spv::Version)
            refuse("the SPIR-V version is not one that muster knows", RuleId::InvalidSpirv, "target SPIR-V 1.0 to 1.6");
        if (words[3] > maxIdBound)
            refuse("the id bound " + std::to_string(words[3]) + " is past SPIR-V's limit of 4,194,303", RuleId::Limit,
                   "split the shader, or compact its ids");
        module.version = std::max(module.version, words[1]);
        if (input == 0) module.generator = words[2];
        ids.resize(words[3]);
    }

    /// Ids may be used before they are defined, so every result gets its handle first.
    void defineResults() {
        // Room for the passes too: growing the arrays later would copy them.
        module.reserve(words.size() / 2 + 64, 2 * words.size());
        if (input == 0) module.origins.reserve(words.size() / 4);
        for (at = headerWords; at < words.size(); at += words[at] >> 16) {
            const uint32_t length = words[at] >> 16;
            if (length == 0 || length > words.size() - at) refuse("an instruction's word count is wrong");
            const grammar::OpcodeRow& row = grammar::of(opcode());
            if (*row.name == 0)
                refuse("opcode " + std::to_string(words[at] & 0xFFFF) + " is not in the SPIR-V grammar that muster has",
                       RuleId::UnsupportedInstruction,
                       "avoid that extension, or build muster with newer SPIRV-Headers");
            const uint32_t resultAt = row.hasType ? 2 : 1;
            if (!row.hasResult) continue;
            if (length <= resultAt) refuseInstruction(" has too few operands");
            const uint32_t result = words[at + resultAt];
            if (result == 0 || result >= ids.size()) refuse("id " + std::to_string(result) + " is out of bounds");
            if (ids[result] != Id::None) refuse("id " + std::to_string(result) + " is defined twice");
            ids[result] = module.create(opcode());
            if (row.hasType) module[ids[result]].type = resultType(words[at + 1]);
        }
    }

    Id lookUp(uint32_t id) const {
        if (id >= ids.size() || ids[id] == Id::None) [[unlikely]]
            refuseUndefined(id);
        return module.resolve(ids[id]);
    }

    /// A debug scope or line has a result, but leaves its block, so nothing may use that.
    void withdraw(uint32_t id) {
        ids[id] = Id::None;
        withdrawn.push_back(id);
    }

    [[noreturn]] void refuseUndefined(uint32_t id) const {
        if (std::ranges::count(withdrawn, id) != 0) refuseInstruction(" uses a debug scope or line as a value");
        const std::string problem = "id " + std::to_string(id) + " is never defined";
        if (opcode() == OpFunctionCall && id == words[at + 3])
            refuse("the callee's " + problem, RuleId::UnknownCallee,
                   "define the function, or declare it with Import linkage and use --link");
        refuse(problem);
    }

    Id resultType(uint32_t id) const {
        const Id type = lookUp(id);
        if (!has(factsOf(module.op(type)), Fact::Type)) refuseInstruction("'s result type is no type");
        return type;
    }

    uint32_t caseWordsOf(Id selector) const {
        const Id type = module.type(selector);
        return module.op(type) == OpTypeInt && module.count(type) > 0 && view::IntType{module, type}.width() > 32 ? 2
                                                                                                                  : 1;
    }

    void decodeOperands(std::span<const uint32_t> raw) {
        if (raw.size() > operandStore.size()) operandStore.resize(2 * raw.size());
        operands = std::span(operandStore).first(raw.size());
        std::ranges::copy(raw, operands.begin());
        OperandDecoder decoder{.operands = operands};
        std::string set;
        if (opcode() == OpSwitch && !raw.empty()) decoder.caseWords = caseWordsOf(lookUp(raw[0]));
        if (isExtended(opcode()) && !raw.empty()) {
            const Id import = lookUp(raw[0]);
            if (module.parent(import) != Id::Imports) refuseInstruction(" names no instruction set");
            const InstructionSet kind = instructionSetOfImport(module, import);
            if (kind == InstructionSet::Other || kind == InstructionSet::OpenClDebugInfo)
                set = module.string(import, 0);
            decoder.set = set;
        }
        if (!decoder.decode(opcode()))
            refuse(std::string(nameOf(opcode())) + " has the wrong number of operands", RuleId::InvalidSpirv,
                   "build the module again if it is damaged; if it uses a very new extension, build muster with newer "
                   "SPIRV-Headers");
        for (Operand& operand : operands)
            if (operand.isId) operand = lookUp(operand.word);
    }

    Id idAt(size_t i) const { return static_cast<Id>(operands[i].word); }

    void readInstruction() {
        const Op op = opcode();
        const grammar::OpcodeRow& row = grammar::of(op);
        const uint32_t skipped = 1 + (row.hasType ? 1U : 0U) + (row.hasResult ? 1U : 0U);
        decodeOperands(words.subspan(at + skipped, (words[at] >> 16) - skipped));
        if (readAnnotation(op)) return;

        const Id inst = row.hasResult ? ids[words[at + skipped - 1]] : module.create(op);
        module.setOperands(inst, std::span<const Operand>(operands));
        if (readLocation(inst)) {
            if (row.hasResult) withdraw(words[at + skipped - 1]);
            return;
        }
        if (op == OpUndef)
            placeGlobal(inst);
        else if (function != Id::None || op == OpFunction)
            placeInFunction(inst);
        else
            placeInSection(inst);
    }

    void addGroupDecorations(Id group, Id target, std::optional<uint32_t> member) {
        for (Id link = module[group].decorations; link != Id::None; link = module[link].decorations) {
            countExpansion();
            std::vector<Operand> list = module.copyOperands(link);
            if (member) list.insert(list.begin(), *member);
            const Op memberOp = module.op(link) == OpDecorateString ? OpMemberDecorateString : OpMemberDecorate;
            addDecoration(target, list, member ? memberOp : module.op(link));
        }
    }

    /// A group may repeat a decoration of its target, but the output may not.
    void addDecoration(Id target, Operands list, Op op) {
        for (Id link = module[target].decorations; expandedDecorations != 0 && link != Id::None;
             link = module[link].decorations) {
            const auto present = module.operands(link);
            if (module.op(link) == op && std::equal(list.begin(), list.end(), present.begin(), present.end())) return;
            countExpansion();
        }
        decorate(module, target, list, op);
    }

    void countExpansion() {
        if (++expandedDecorations > maxIdBound)
            refuse("decoration groups expand to too many decorations", RuleId::Limit, "use fewer decorations");
    }

    Id annotationTarget(size_t i) const {
        if (!module.isGlobal(idAt(i))) return idAt(i);
        refuseInstruction(" comes after the declarations");
    }

    bool readAnnotation(Op op) {
        if (op == OpName || op == OpMemberName) {
            const Id link = module.create(op, Id::None, std::span<const Operand>(operands).subspan(1));
            module[link].names = module[idAt(0)].names;
            module[idAt(0)].names = link;
        } else if (op == OpDecorate || op == OpDecorateId || op == OpDecorateString || isMemberDecoration(op)) {
            addDecoration(annotationTarget(0), std::span<const Operand>(operands).subspan(1), op);
        } else if (op == OpGroupDecorate) {
            for (size_t i = 1; i < operands.size(); ++i) addGroupDecorations(idAt(0), annotationTarget(i), {});
        } else if (op == OpGroupMemberDecorate) {
            for (size_t i = 1; i < operands.size(); i += 2)
                addGroupDecorations(idAt(0), annotationTarget(i), operands[i + 1].word);
        } else {
            return op == OpNop;
        }
        return true;
    }

    bool readLocation(Id inst) {
        const Op op = module.op(inst);
        if (op == OpLine || op == OpNoLine) {
            if (op == OpLine && module.op(idAt(0)) != OpString) refuseInstruction("'s file is not an OpString");
            here.line = op == OpLine ? inst : Id::None;
            return true;
        }
        if (function == Id::None || !isDebugInfo(module, inst)) return false;
        if (isDebug(module, inst, DebugOp::Scope))
            here.debugScope = inst;
        else if (isDebug(module, inst, DebugOp::NoScope))
            here.debugScope = Id::None;
        else if (isDebug(module, inst, DebugOp::Line))
            here.debugLine = inst;
        else if (isDebug(module, inst, DebugOp::NoLine))
            here.debugLine = Id::None;
        else
            return false;
        return true;
    }

    void noteOrigin(Id inst) {
        module[inst].origin = static_cast<uint32_t>(module.origins.size());
        Origin& origin = module.origins.emplace_back(here);
        origin.op = module.op(inst);
        origin.input = input;
        origin.wordOffset = at;
        origin.function = function;
    }

    void placeInFunction(Id inst) {
        const Op op = module.op(inst);
        const bool belongsInBlock =
            op != OpFunction && op != OpFunctionParameter && op != OpLabel && op != OpFunctionEnd;
        if (belongsInBlock != (block != Id::None))
            refuseInstruction(belongsInBlock ? " is outside any block" : " comes before the block's terminator");
        if (op == OpFunction) {
            if (function != Id::None) refuseInstruction(" is inside another function");
            module.append(Id::Functions, function = inst);
        } else if (op == OpFunctionEnd) {
            function = Id::None;
            here = {};
            return;
        } else if (belongsInBlock) {
            // Two array types that were distinct may have become one.
            if (op == OpCopyLogical && module.type(idAt(0)) == module.type(inst)) module[inst].op = OpCopyObject;
            module.append(block, inst);
        } else {
            if (op == OpFunctionParameter && module.op(module.last(function)) == OpLabel)
                refuseInstruction(" comes after a block");
            module.append(function, inst);
            if (op == OpLabel) block = inst;
        }
        noteOrigin(inst);
        if (has(factsOf(op), Fact::Terminator)) {
            block = Id::None;
            here = {};
        }
    }

    void appendOnce(Id section, Id inst) {
        const Id found = module.internExisting(inst);
        if (found == inst)
            module.append(section, inst);
        else
            module.replace(inst, found);
    }

    void placeInSection(Id inst) {
        const bool keepsSource = module.inputs[input].keepsLines;
        switch (module.op(inst)) {
        case OpCapability: appendOnce(Id::Capabilities, inst); break;
        case OpExtension: appendOnce(Id::Extensions, inst); break;
        case OpExtInstImport: readImport(inst); break;
        case OpMemoryModel: hasMemoryModel = true; [[fallthrough]];
        case OpSamplerImageAddressingModeNV: appendOnce(Id::MemoryModel, inst); break;
        case OpEntryPoint:
            noteOrigin(inst);
            module.append(Id::EntryPoints, inst);
            break;
        case OpExecutionMode:
        case OpExecutionModeId: module.append(Id::ExecutionModes, inst); break;
        case OpString: module.append(Id::Strings, inst); break;
        case OpSource:
            if (!keepsSource) module[inst].count = 2;
            [[fallthrough]];
        case OpSourceExtension: module.append(Id::Sources, inst); break;
        case OpSourceContinued:
        case OpModuleProcessed:
            if (keepsSource) module.append(module.op(inst) == OpModuleProcessed ? Id::Processes : Id::Sources, inst);
            break;
        case OpDecorationGroup: break;
        case OpGraphEntryPointARM:
        case OpGraphARM:
            refuse("the module has a data graph (SPV_ARM_graph), which is no shader", RuleId::UnsupportedInstruction,
                   "leave this file out, and give it to the driver as it is");
        default: placeGlobal(inst);
        }
    }

    void readImport(Id inst) {
        const std::string name = module.string(inst, 0);
        module.replace(inst, importInstructionSet(module, name));
    }

    void placeGlobal(Id inst) {
        const Op op = module.op(inst);
        if (op == OpLabel || op == OpPhi || op == OpFunctionEnd || has(factsOf(op), Fact::Terminator))
            refuseInstruction(" is outside any function");
        if (op == OpTypeForwardPointer) forwardDeclared.insert(idAt(0));
        const bool followsFunction =
            module.first(Id::Functions) != Id::None && module.origin(module.last(Id::Functions)).input == input;
        if (isInterned(op) && !forwardDeclared.contains(inst)) {
            appendOnce(Id::Globals, inst);
        } else {
            noteOrigin(inst);
            module.append(followsFunction ? Id::Trailer : Id::Globals, inst);
        }
    }

    Module& module;
    std::span<const uint32_t> words;
    uint32_t input;
    uint32_t at = 0;
    std::vector<Id> ids;
    std::vector<uint32_t> withdrawn;
    std::vector<Operand> operandStore = std::vector<Operand>(64);
    std::span<Operand> operands; ///< Of the current instruction.
    IdSet forwardDeclared;
    size_t expandedDecorations = 0;
    bool hasMemoryModel = false;
    Id function = Id::None;
    Id block = Id::None;
    Origin here;
};

} // namespace

void readModule(Module& module, std::span<const uint32_t> words, Input input) {
    module.inputs.push_back(std::move(input));
    Reader(module, words).run();
}

} // namespace muster
