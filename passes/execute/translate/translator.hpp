// Turns an entry point into `Code`. Each file of this folder has one family of instructions.
#pragma once

#include "ir/cfg.hpp"
#include "ir/views.hpp"
#include "passes/execute/code.hpp"
#include "passes/execute/translate/data_flow.hpp"
#include "passes/execute/translate/slots.hpp"

#include <initializer_list>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace muster::execute {

class Translator {
public:
    Translator(Code& target, const Setup& chosen);
    void translate();

private:
    using Slots = std::vector<Slot>;

    /// A call that is being laid out.
    struct Frame {
        const Cfg* cfg = nullptr;
        Id call = Id::None;
        uint32_t site = none;
        uint32_t outerLoop = none;
        uint32_t number = 0;                       ///< Of the block in `cfg` that is being translated.
        Id next = Id::None;                        ///< None before the block has begun.
        std::vector<uint32_t> blockOf{}, loopOf{}; ///< By the numbers of `cfg`.
        std::vector<uint32_t> jumps{};             ///< Edges whose targets are still such numbers.
        std::vector<uint32_t> returns{};
    };

    // entry_point.cpp
    void readExecutionModes();
    void chooseWorkgroupSize(Id sizeMode);
    void declareGlobals(const CallGraph& graph);
    void declareInMemory(const InterfaceVariable& declared);
    void declareLocal(Id variable);
    bool declareBuiltIn(const InterfaceVariable& declared);
    Slot builtIn(spv::BuiltIn which);

    // control_flow.cpp
    void enter(Id function, Id call);
    void leave();
    void advance();
    void beginBlock(Id label, uint32_t loop);
    void splitBlock();
    void endBlock(Action action, Slot selector = zeroSlot);
    void addEdge(Id target);
    void translateTerminator();
    void translateSwitch();
    void translateCall();

    // translator.cpp
    void translateInstruction();
    bool translateKnown();
    bool isOutsideSlice(Id id) const;
    void translateLacking();
    uint32_t addRequest();
    Value valueOf(Id id);
    uint32_t sizeOf(Id type);
    uint32_t resultSize() { return sizeOf(module.type(inst)); }
    uint32_t widthOf(Id value) const { return scalarWidth(module, module.type(value)); }
    /// Gives the current instruction slots of its own.
    Value newResult();
    void define(Id id, const Value& value);
    /// The result is in these slots, or in a copy of them if they don't last long enough.
    void share(Value source);
    void defineAs(std::span<const Slot> scalars);
    /// The reference holds until the next step is added.
    Step& emit(Step step, uint64_t weight = 1);
    void copy(Slot target, Slot source, uint32_t count);
    Format formatOf(uint32_t width, uint32_t resultWidth) const;
    Step& computeInto(Slot target, Opcode opcode, Format format, std::span<const Slot> operands);
    Slot convert(Opcode opcode, uint32_t width, uint32_t resultWidth, std::initializer_list<Slot> operands);
    Slot compute(Opcode opcode, uint32_t width, std::initializer_list<Slot> operands) {
        return convert(opcode, width, width, operands);
    }

    // values.cpp
    bool translateComposite();
    void translateDynamicComponent();
    void translateBitcast();
    bool translateElementWise();
    bool translateWideInteger();
    void translateIntegerDot();
    void requireIeee(Id id) const;

    // encoded_floats.cpp
    std::optional<spv::FPEncoding> encodingOf(Id value) const;
    bool translateEncodedFloat();

    // geometry.cpp
    bool translateLinearAlgebra();
    bool translateGlsl();
    bool translateGeometric(GLSLstd450 op);
    bool translatePacking(GLSLstd450 op);
    void translateSplitFloat(GLSLstd450 op);
    void translateInverse();
    Slots scalarsOf(Id value);
    Slot dot(const Slots& a, const Slots& b, uint32_t width);
    Slot determinant(const Slots& matrix, uint32_t order, uint32_t width);

    // memory.cpp
    bool translateMemory();
    void translateAccessChain();
    void translateArrayLength();
    void translateAtomic();
    Value pointerOf(Id id);
    bool isInSlots(Id pointer);
    Slot addIndexing(Slot pointer, Slot index, const Indexing& indexing);
    uint32_t addFields(Id pointer, Id type);
    Step& emitAccess(Step step, Id pointer);
    void noteWrite(const Value& pointer);
    void notePoll(Step& step);
    void load(Id pointer, const Value& target, Id type, bool isCoherent);
    void store(Id pointer, const Value& value, Id type, bool isCoherent);

    // collectives.cpp
    Semantics semanticsOf(Id scope, Id semantics);
    void translateBarrier();
    bool translateSubgroup();
    bool translateSubgroupArithmetic();
    bool translateBallotQuery();
    std::optional<Slot> shuffleSource();
    void reduce(Slot target, Slot value, Opcode opcode, uint32_t width, uint64_t identity, Action action,
                uint32_t cluster);

    // matrices.cpp
    bool translateCooperativeMatrix();
    void translateMatrixAccess();
    void translateMatrixProduct();

    // images.cpp
    bool translateImage();
    void translateImageAccess();
    ImageUse imageUseOf(Id imageType);
    Step& emitImageStep(Action action, const ImageUse& use, const Value& result, uint64_t weight);

    Code& code;
    const Setup& setup;
    const Module& module;
    Constants& constants;
    SlotAllocator slots;
    spv::ExecutionModel model;

    Id inst = Id::None; ///< The one that is being translated.
    IdMap<std::optional<Value>> values;
    IdMap<uint32_t> variableNumbers{0, none};
    IdSet builtInVariables;
    std::unordered_map<Id, Cfg> graphs;
    std::vector<Frame> frames;
    std::vector<Id> functions;
    std::optional<ReadValues> readValues; ///< Worked out when it is first needed.
    uint64_t instructionsSeen = 0;
    uint32_t aliasedArea = none;
    uint32_t flushedWidths = 0, truncatedWidths = 0; ///< 16, 32 and 64 are different bits.
};

} // namespace muster::execute
