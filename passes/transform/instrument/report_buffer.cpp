#include "passes/transform/instrument/report_buffer.hpp"

#include "ir/decorations.hpp"
#include "ir/location.hpp"
#include "ir/views.hpp"

namespace muster::plan {
namespace {

constexpr size_t keptCallers = 4;
constexpr uint32_t recordBytes = 4 * recordWords;
enum Member : uint32_t { Records, Claims };
enum RecordMember : uint32_t { Invocation, Count, OperandWords };

} // namespace

Id anyOf(CodeWriter& code, Id truths) {
    const Id truth = boolType(code.module);
    return code.module.type(truths) == truth ? truths : code.emit(OpAny, truth, {truths});
}

ReportBuffer::ReportBuffer(CodeWriter& writer, Instrumentation& table, uint32_t sites, uint32_t claimWords)
    : code(writer), module(writer.module), instrumentation(table),
      storage(module.version >= 0x10300 ? spv::StorageClass::StorageBuffer : spv::StorageClass::Uniform),
      // Under the Vulkan memory model the device's scope would need a feature of its own.
      scope(hasCapability(module, spv::Capability::VulkanMemoryModel) ? spv::Scope::QueueFamily : spv::Scope::Device) {
    const Id word = intType(module);
    const Id record = declareStruct(
        {{vectorType(module, word, 3), 0}, {word, 4 * countWord}, {vectorType(module, word, 4), 4 * firstOperandWord}});
    const Id records = declareArray(record, sites, recordBytes);
    const Id block = claimWords == 0
                         ? declareStruct({{records, 0}})
                         : declareStruct({{records, 0}, {declareArray(word, claimWords, 4), sites * recordBytes}});
    decorate(module, block,
             {storage == spv::StorageClass::Uniform ? spv::Decoration::BufferBlock : spv::Decoration::Block});
    variable = module.create(OpVariable, pointerType(module, storage, block), {storage});
    module.append(Id::Globals, variable);
    decorate(module, variable, {spv::Decoration::DescriptorSet, table.set});
    decorate(module, variable, {spv::Decoration::Binding, table.binding});
    // It lets a driver move the shader's own loads past the reports.
    decorate(module, variable, {spv::Decoration::Restrict});
    setName(module, variable, "muster_report");
    table.reportBytes = sites * recordBytes + 4 * claimWords;
}

Id ReportBuffer::declareArray(Id element, uint32_t length, uint32_t stride) {
    const Id array = module.create(OpTypeArray, Id::None, {element, code.number(length)});
    module.append(Id::Globals, array);
    decorate(module, array, {spv::Decoration::ArrayStride, stride});
    return array;
}

Id ReportBuffer::declareStruct(std::initializer_list<std::pair<Id, uint32_t>> membersAndOffsets) {
    const Id type = module.create(OpTypeStruct);
    module.append(Id::Globals, type);
    std::vector<Operand> members;
    for (const auto& [member, offset] : membersAndOffsets) {
        decorate(module, type, {static_cast<uint32_t>(members.size()), spv::Decoration::Offset, offset},
                 OpMemberDecorate);
        members.emplace_back(member);
    }
    module.setOperands(type, members);
    return type;
}

Id ReportBuffer::pointerTo(Id type, std::initializer_list<Id> indices) {
    std::vector<Operand> operands{variable};
    operands.insert(operands.end(), indices.begin(), indices.end());
    return code.emit(OpAccessChain, pointerType(module, storage, type), operands);
}

/// A scalar as two words.
std::array<Id, 2> ReportBuffer::packOperand(Id value, Site::OperandType& type) {
    using enum Site::OperandType;
    const Id declared = module.type(value);
    const uint32_t width = bitWidth(module, declared);
    if (module.op(declared) == OpTypeFloat) {
        type = Float32;
        if (width != 32) value = code.emit(OpFConvert, module.intern(OpTypeFloat, Id::None, {32U}), {value});
    } else {
        const bool isSigned = view::IntType{module, declared}.isSigned();
        type = width == 64 ? (isSigned ? Int64 : Uint64) : (isSigned ? Int32 : Uint32);
        if (width == 64) {
            const Id pair = code.emit(OpBitcast, vectorType(module, intType(module), 2), {value});
            return {code.extract(pair, 0), code.extract(pair, 1)};
        }
    }
    return {code.resized(value, 32, type == Int32), code.number(0)};
}

ReportBuffer::Entry ReportBuffer::addSite(const Failure& failure) {
    const Condition& condition = *failure.condition;
    const auto number = static_cast<uint32_t>(instrumentation.sites.size());
    Site& site = instrumentation.sites.emplace_back(
        Site{.condition = std::string(ruleOf(condition.kind).name),
             .severity = condition.consequence == Consequence::Advice ? Severity::Warning : Severity::Error,
             .location = locate(module, condition.inst),
             .subject = subjectOf(module, condition)});
    for (Id call = module[condition.inst].inlinedAt; call != Id::None && site.callers.size() < keptCallers;
         call = module[call].inlinedAt)
        site.callers.push_back(locate(module, call));

    const auto firstThatFailed = [&](Id values) {
        uint32_t lane = componentCount(module, module.type(values));
        if (lane == 1) return values;
        Id chosen = code.extract(values, --lane);
        while (lane-- > 0) {
            const Id happened = code.extract(failure.happened, lane);
            chosen = code.select(happened, code.extract(values, lane), chosen);
        }
        return chosen;
    };
    const auto a = packOperand(firstThatFailed(failure.operands[0]), site.operandTypes[0]);
    const auto b = packOperand(firstThatFailed(failure.operands[1]), site.operandTypes[1]);
    return {number, {a[0], a[1], b[0], b[1]}};
}

void ReportBuffer::write(Id site, const std::array<Id, 4>& words, BuiltIns& builtIns) {
    const Id word = intType(module);
    const auto field = [&](Id type, RecordMember member) {
        return pointerTo(type, {code.number(Records), site, code.number(member)});
    };
    const Id earlier =
        code.emit(OpAtomicIAdd, word,
                  {field(word, Count), code.number(static_cast<uint32_t>(scope)), code.number(0), code.number(1)});
    code.onlyIf(code.compare(OpIEqual, earlier, code.number(0)), true, [&] {
        const Id invocation = builtIns.invocation();
        code.store(field(module.type(invocation), Invocation), invocation);
        const Id operands =
            code.emit(OpCompositeConstruct, vectorType(module, word, 4), {words[0], words[1], words[2], words[3]});
        code.store(field(module.type(operands), OperandWords), operands);
    });
}

Id ReportBuffer::claimWord(Id index, Id value) {
    const Id word = intType(module);
    const Id zero = code.number(0);
    return code.emit(OpAtomicCompareExchange, word,
                     {pointerTo(word, {code.number(Claims), index}), code.number(static_cast<uint32_t>(scope)), zero,
                      zero, value, zero});
}

} // namespace muster::plan
