#include "ir/writer.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/facts.hpp"
#include "ir/limits.hpp"
#include "ir/views.hpp"

namespace muster {
namespace {

using Words = std::vector<uint32_t>;

class Writer {
public:
    explicit Writer(const Module& source) : module(source), numbers(source.size()), written(source.size()) {}

    Words run() {
        // What the header sections hold depends on what the rest mentions, so they are written last.
        Words body;
        body.reserve(3 * module.size());
        names.reserve(module.size());
        decorations.reserve(module.size());
        for (const Id global : module.children(Id::Globals)) writeAfterOperands(body, global);
        for (const bool defined : {false, true}) {
            for (const Id function : module.children(Id::Functions))
                if ((module.entryBlock(function) != Id::None) == defined) writeFunction(body, function);
        }
        for (const Id inst : module.children(Id::Trailer)) write(body, inst);
        Words sources;
        for (const Id inst : module.children(Id::Sources)) write(sources, inst);

        Words out{spv::MagicNumber, module.version, module.generator, 0, 0};
        out.reserve(body.size() + names.size() + decorations.size() + sources.size() + 256);
        for (const Id section :
             {Id::Capabilities, Id::Extensions, Id::Imports, Id::MemoryModel, Id::EntryPoints, Id::ExecutionModes})
            for (const Id inst : module.children(section)) write(out, inst);
        for (const Id string : module.children(Id::Strings))
            if (numbers[indexOf(string)] != 0) write(out, string);
        for (const Id inst : module.children(Id::Processes)) write(names, inst);
        for (const Words* part : {&sources, &names, &decorations, &body})
            out.insert(out.end(), part->begin(), part->end());
        if (bound > maxIdBound)
            throw Refusal(RuleId::Limit,
                          "the output needs " + std::to_string(bound) + " ids, past SPIR-V's limit of 4,194,303",
                          "split the shader, or keep its calls with -O0");
        out[3] = bound;
        return out;
    }

private:
    uint32_t number(Id id) {
        uint32_t& slot = numbers[indexOf(id)];
        if (slot == 0) slot = bound++;
        return slot;
    }

    /// `target` is the first operand that the links of decoration and name chains leave out.
    void encode(Words& out, Id inst, Id target = Id::None) {
        const grammar::OpcodeRow& row = grammar::of(module.op(inst));
        const uint32_t count = module.count(inst);
        const size_t length =
            1 + (row.hasType ? 1 : 0) + (row.hasResult ? 1 : 0) + (target != Id::None ? 1 : 0) + count;
        if (length > maxInstructionWords)
            throw Refusal(RuleId::Limit, std::string(row.name) + " would be longer than SPIR-V's limit of 65,535 words",
                          "use fewer branches to one place, or keep calls and variables with -O0");
        out.push_back(static_cast<uint32_t>(length) << 16 | static_cast<uint32_t>(module.op(inst)));
        if (row.hasType) out.push_back(number(module.type(inst)));
        if (row.hasResult) out.push_back(number(inst));
        if (target != Id::None) out.push_back(number(target));
        for (uint32_t i = 0; i < count; ++i)
            out.push_back(module.isIdAt(inst, i) ? number(module.arg(inst, i)) : module.literal(inst, i));
    }

    /// Chains grow at the front, so they are written backwards to keep the input's order.
    void writeChain(Words& out, Id target, Id Inst::* field) {
        chain.clear();
        for (Id link = module[target].*field; link != Id::None; link = module[link].*field) chain.push_back(link);
        for (size_t i = chain.size(); i-- > 0;)
            if (module.op(chain[i]) != OpNameHint) encode(out, chain[i], target);
    }

    void write(Words& out, Id inst) {
        encode(out, inst);
        if (module[inst].names != Id::None) writeChain(names, inst, &Inst::names);
        if (module[inst].decorations != Id::None) writeChain(decorations, inst, &Inst::decorations);
    }

    void writeLine(Words& out, Id inst) {
        if (module[inst].origin == 0) return;
        const Origin& origin = module.origin(inst);
        const Id line = origin.line != Id::None && module.inputs[origin.input].keepsLines ? origin.line : Id::None;
        if (line == currentLine || (line != Id::None && module.sameContent(line, currentLine))) return;
        if (line != Id::None)
            encode(out, line);
        else
            out.push_back(1U << 16 | static_cast<uint32_t>(OpNoLine));
        currentLine = line;
    }

    void writeAfterOperands(Words& out, Id global) {
        if (written.contains(global)) return;
        stack.push_back({global, false});
        while (!stack.empty()) {
            const auto [inst, operandsAreWritten] = stack.back();
            stack.pop_back();
            if (operandsAreWritten) {
                if (module.op(inst) == OpVariable) writeLine(out, inst);
                write(out, inst);
            } else if (written.insert(inst)) {
                stack.push_back({inst, true});
                pushOperands(inst);
            }
        }
    }

    void pushOperands(Id inst) {
        if (const view::ForwardPointer forward{module, inst}) {
            declared.insert(forward.pointerType());
            return;
        }
        const auto push = [&](Id operand) {
            // Only types may use a pointer that is merely declared.
            const bool mayWait = declared.contains(operand) && has(factsOf(module.op(inst)), Fact::Type);
            if (module.isGlobal(operand) && !written.contains(operand) && !mayWait) stack.push_back({operand, false});
        };
        push(module.type(inst));
        if (module.op(inst) != OpExtInstWithForwardRefsKHR) module.forEachArg(inst, push);
        for (Id link = module[inst].decorations; link != Id::None; link = module[link].decorations)
            if (module.op(link) == OpDecorateId || module.op(link) == OpMemberDecorateIdEXT)
                module.forEachArg(link, push);
    }

    void writeFunction(Words& out, Id function) {
        writeLine(out, function);
        write(out, function);
        for (const Id child : module.children(function)) {
            write(out, child);
            if (module.op(child) != OpLabel) continue;
            currentLine = Id::None;
            Op last = OpNop;
            for (const Id inst : module.children(child)) {
                // Nothing may come between a merge instruction and its branch.
                if (last != OpSelectionMerge && last != OpLoopMerge) writeLine(out, inst);
                write(out, inst);
                last = module.op(inst);
            }
        }
        currentLine = Id::None;
        out.push_back(1U << 16 | static_cast<uint32_t>(OpFunctionEnd));
    }

    struct Visit {
        Id inst;
        bool operandsAreWritten;
    };

    const Module& module;
    std::vector<uint32_t> numbers;
    uint32_t bound = 1;
    IdSet written;
    IdSet declared;
    Words names;
    Words decorations;
    Id currentLine = Id::None;
    std::vector<Id> chain;
    std::vector<Visit> stack;
};

} // namespace

std::vector<uint32_t> writeModule(const Module& module) { return Writer(module).run(); }

} // namespace muster
