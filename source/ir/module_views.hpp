// Views of declarations: entry points, execution modes, variables, functions and decorations. See views.hpp.
#pragma once

#include "ir/type_views.hpp"

namespace muster::view {

struct Capability : Of<OpCapability> {
    using Of::Of;
    spv::Capability capability() const { return literal<spv::Capability>(0); }
};

/// An instruction whose one operand is a string.
struct Text : Of<OpExtension, OpExtInstImport, OpString, OpSourceExtension, OpModuleProcessed> {
    using Of::Of;
    std::string text() const { return module->string(id, 0); }
};

struct MemoryModel : Of<OpMemoryModel> {
    explicit MemoryModel(const Module& source) : Of(source, source.first(Id::MemoryModel)) {}
    MemoryModel(const Module& source, Id instruction) : Of(source, instruction) {}
    static constexpr uint32_t addressingAt = 0, modelAt = 1;
    spv::AddressingModel addressing() const { return literal<spv::AddressingModel>(addressingAt); }
    spv::MemoryModel model() const { return literal<spv::MemoryModel>(modelAt); }
};

struct EntryPoint : Of<OpEntryPoint> {
    using Of::Of;
    static constexpr uint32_t functionAt = 1, nameAt = 2;
    spv::ExecutionModel model() const { return literal<spv::ExecutionModel>(0); }
    Id function() const { return arg(functionAt); }
    std::string name() const { return module->string(id, nameAt); }
    uint32_t interfaceAt() const {
        uint32_t at = nameAt;
        while (at < count() && !module->isIdAt(id, at)) ++at;
        return at;
    }
    /// The global variables that it lists.
    IdList variables() const { return ids(interfaceAt()); }
};

struct ExecutionMode : Of<OpExecutionMode, OpExecutionModeId> {
    using Of::Of;
    static constexpr uint32_t functionAt = 0, modeAt = 1, parametersAt = 2;
    Id function() const { return arg(functionAt); }
    spv::ExecutionMode mode() const { return literal<spv::ExecutionMode>(modeAt); }
    uint32_t parameterCount() const { return count() - parametersAt; }
    uint32_t literalParameter(uint32_t i) const { return literal(parametersAt + i); }
    /// Of an OpExecutionModeId.
    Id idParameter(uint32_t i) const { return arg(parametersAt + i); }
};

struct Variable : Of<OpVariable, OpUntypedVariableKHR> {
    using Of::Of;
    static constexpr uint32_t storageClassAt = 0;
    spv::StorageClass storageClass() const { return literal<spv::StorageClass>(storageClassAt); }
    /// The type of what it holds. None for an untyped variable that names none.
    Id dataType() const { return op() == OpVariable ? PointerType{*module, type()}.pointee() : optionalArg(1); }
    Id initializer() const { return optionalArg(op() == OpVariable ? 1 : 2); }
};

/// `type()` is that of its result. `Module::parameters` and `Module::blocks` give what is in it.
struct Function : Of<OpFunction> {
    using Of::Of;
    static constexpr uint32_t controlAt = 0, functionTypeAt = 1;
    Mask<spv::FunctionControlMask> control() const { return {literal(controlAt)}; }
    Id functionType() const { return arg(functionTypeAt); }
};

struct SpecConstantOp : Of<OpSpecConstantOp> {
    using Of::Of;
    static constexpr uint32_t operandsAt = 1;
    /// The operation, whose operands follow as they would in a function.
    Op opcode() const { return literal<Op>(0); }
    std::span<const Operand> operands() const { return module->operands(id).subspan(operandsAt); }
    Id argument(uint32_t i) const { return arg(operandsAt + i); }
};

/// One link in a chain of decorations, which has no target operand. See decorations.hpp.
struct Decoration
    : Of<OpDecorate, OpDecorateId, OpDecorateString, OpMemberDecorate, OpMemberDecorateString, OpMemberDecorateIdEXT> {
    using Of::Of;
    bool isOfMember() const { return isOneOf<OpMemberDecorate, OpMemberDecorateString, OpMemberDecorateIdEXT>(); }
    uint32_t member() const { return literal(0); }
    uint32_t parametersAt() const { return isOfMember() ? 2 : 1; }
    spv::Decoration kind() const { return literal<spv::Decoration>(parametersAt() - 1); }
    uint32_t parameterCount() const { return count() - parametersAt(); }
    /// The first parameter, as of Offset, Binding or BuiltIn.
    template <class T = uint32_t>
    T value() const {
        return literal<T>(parametersAt());
    }
    Id idValue() const { return arg(parametersAt()); }
    /// The first parameter if it is a string, as of LinkageAttributes or UserSemantic.
    std::string text() const { return module->string(id, parametersAt()); }
    /// Of LinkageAttributes.
    spv::LinkageType linkageType() const { return literal<spv::LinkageType>(count() - 1); }
};

/// The OpLine of an `Origin`.
struct Line : Of<OpLine> {
    using Of::Of;
    Id file() const { return arg(0); }
    uint32_t line() const { return literal(1); }
    uint32_t column() const { return literal(2); }
};

struct Source : Of<OpSource> {
    using Of::Of;
    spv::SourceLanguage language() const { return literal<spv::SourceLanguage>(0); }
    uint32_t version() const { return literal(1); }
    Id file() const { return optionalArg(2); }
    /// The start of the source, if it is embedded. OpSourceContinued holds the rest.
    std::string text() const { return count() > 3 ? module->string(id, 3) : std::string(); }
};

} // namespace muster::view
