// Pointers, loads, stores and atomics.
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/execute/translate/translator.hpp"

#include <algorithm>
#include <bit>

namespace muster::execute {
namespace {

/// What an access with shadow memory costs, in steps.
constexpr uint64_t accessWeight = 6;

bool isCoherentAccess(const view::MemoryOperands& operands) {
    using Bit = spv::MemoryAccessMask;
    return operands.has(Bit::Volatile | Bit::MakePointerAvailable | Bit::MakePointerVisible);
}

bool isCoherentMember(const Module& module, Id type, uint32_t member) {
    return findMemberDecoration(module, type, member, spv::Decoration::Coherent) != Id::None ||
           findMemberDecoration(module, type, member, spv::Decoration::Volatile) != Id::None;
}

std::optional<Opcode> atomicOperation(Op op) {
    switch (op) {
    case OpAtomicIIncrement:
    case OpAtomicIAdd: return OpIAdd;
    case OpAtomicIDecrement:
    case OpAtomicISub: return OpISub;
    case OpAtomicSMin: return GLSLstd450SMin;
    case OpAtomicUMin: return GLSLstd450UMin;
    case OpAtomicSMax: return GLSLstd450SMax;
    case OpAtomicUMax: return GLSLstd450UMax;
    case OpAtomicAnd: return OpBitwiseAnd;
    case OpAtomicOr: return OpBitwiseOr;
    case OpAtomicXor: return OpBitwiseXor;
    case OpAtomicFAddEXT: return OpFAdd;
    case OpAtomicFMinEXT: return GLSLstd450NMin;
    case OpAtomicFMaxEXT: return GLSLstd450NMax;
    case OpAtomicLoad:
    case OpAtomicStore:
    case OpAtomicExchange:
    case OpAtomicCompareExchange: return std::nullopt;
    default: throw Lack{};
    }
}

} // namespace

bool Translator::translateMemory() {
    if (const view::Load read{module, inst}) {
        const Value pointer = pointerOf(read.pointer());
        if (storageClassOf(module, read.pointer()) == spv::StorageClass::UniformConstant) {
            // An image or a sampler is the pointer to its view. A combined one has that twice.
            if (!isHandleType(module, read.type())) throw Lack{};
            Value handle = pointer;
            const Value home = slots.homeOf(inst, resultSize());
            for (uint32_t i = 0; i < home.size; ++i) copy(home[i], pointer.slot, 1);
            handle.slot = home.slot, handle.size = home.size, handle.lease = home.lease;
            handle.isConstant = handle.isBorrowed = false;
            define(inst, handle);
        } else if (isInSlots(read.pointer()) && pointer.isConstant && code.slots[pointer.slot].value != 0) {
            share({.slot = static_cast<Slot>(code.slots[pointer.slot].value),
                   .size = resultSize(),
                   .isSkipped = isOutsideSlice(inst),
                   .isBorrowed = !builtInVariables.contains(pointer.variable)});
        } else {
            load(read.pointer(), newResult(), read.type(), isCoherentAccess(read.memory()));
            values[inst]->isSkipped = isOutsideSlice(inst);
        }
    } else if (const view::Store write{module, inst}) {
        store(write.pointer(), valueOf(write.value()), module.type(write.value()), isCoherentAccess(write.memory()));
    } else if (const view::CopyMemory transfer{module, inst}) {
        Id type = pointeeOf(module, transfer.source());
        if (type == Id::None) type = pointeeOf(module, transfer.target());
        if (transfer.size() != Id::None || type == Id::None) throw Lack{};
        const Value value = slots.temporary(sizeOf(type));
        load(transfer.source(), value, type, isCoherentAccess(transfer.sourceMemory()));
        const Id targetType = pointeeOf(module, transfer.target());
        store(transfer.target(), value, targetType != Id::None ? targetType : type,
              isCoherentAccess(transfer.targetMemory()));
    } else if (view::AnyAccessChain{module, inst}) {
        translateAccessChain();
    } else if (view::ArrayLength{module, inst}) {
        translateArrayLength();
    } else if (view::Atomic{module, inst}) {
        translateAtomic();
    } else if (view::Barrier{module, inst}) {
        translateBarrier();
    } else if (const view::SetMeshOutputs counts{module, inst}) {
        splitBlock();
        emit({.action = Action::Rendezvous});
        for (const Id count : {counts.vertexCount(), counts.primitiveCount()})
            emit({.action = Action::Consume, .in = {valueOf(count).slot}});
    } else if (module.op(inst) == OpPtrDiff) {
        const view::Binary pointers{module, inst};
        const uint64_t stride = code.explicitLayout.stride({module.type(pointers.left())});
        if (stride == 0) throw Lack{};
        const Slot bytes = compute(OpISub, 64, {valueOf(pointers.left()).slot, valueOf(pointers.right()).slot});
        const Slot elements = convert(OpSDiv, 64, widthOf(inst), {bytes, slots.constant(stride)});
        defineAs({&elements, 1});
    } else {
        return false;
    }
    return true;
}

Value Translator::pointerOf(Id id) {
    Value pointer = valueOf(id);
    // One that was loaded from memory has lost its variable, and with that its layout.
    if (pointer.variable == Id::None && storageClassOf(module, id) == spv::StorageClass::Workgroup &&
        aliasedArea == none)
        pointer.isNatural = true;
    return pointer;
}

bool Translator::isInSlots(Id pointer) {
    const spv::StorageClass storage = storageClassOf(module, pointer);
    return storage == spv::StorageClass::Function || storage == spv::StorageClass::Private ||
           builtInVariables.contains(valueOf(pointer).variable);
}

Slot Translator::addIndexing(Slot pointer, Slot index, const Indexing& indexing) {
    const Slot result = slots.temporary(1).slot;
    emit({.action = Action::Index,
          .result = result,
          .in = {pointer, index},
          .detail = static_cast<uint32_t>(code.indexings.size())},
         2);
    code.indexings.push_back(indexing);
    return result;
}

// Constant indices add up to an offset. Each of the others is a step that checks it.
void Translator::translateAccessChain() {
    const view::AnyAccessChain chain{module, inst};
    Value pointer = pointerOf(chain.base());
    const bool isLocal = isInSlots(chain.base());
    const Layout& layout = pointer.isNatural ? code.naturalLayout : code.explicitLayout;
    const Indexing::Kind kind = isLocal                               ? Indexing::Kind::Local
                                : isAddressType(module, chain.type()) ? Indexing::Kind::Address
                                                                      : Indexing::Kind::Memory;
    if (chain.baseType() == Id::None || (isLocal && chain.isUntyped())) throw Lack{};
    Layout::Part part{chain.baseType(), 0, pointer.matrixStride, pointer.isRowMajor};
    const size_t firstStep = code.steps.size();
    Slot base = pointer.slot;
    const auto indexBy = [&](Id index, Indexing indexing) {
        indexing.indexWidth = widthOf(index);
        indexing.before = part.offset;
        indexing.array = part.type;
        indexing.variable = pointer.variable;
        indexing.variableSlot = pointer.variableSlot;
        base = addIndexing(base, valueOf(index).slot, indexing);
        part.offset = 0;
    };
    if (chain.hasElement()) {
        if (isLocal || pointer.isDescriptorArray) throw Lack{};
        const uint64_t stated = pointer.isNatural ? 0 : layout.stride({module.type(chain.base())});
        indexBy(chain.element(),
                {.kind = kind, .isChecked = false, .stride = stated != 0 ? stated : layout.size(part)});
    }
    for (const Id index : chain.indices()) {
        const Op op = module.op(part.type);
        const uint64_t length = constants.lengthOf(part.type);
        const Value known = valueOf(index);
        const uint64_t number = known.isConstant ? code.slots[known.slot].value : UINT64_MAX;
        const bool isFixed = number < length && signExtend(number, widthOf(index)) >= 0 && !pointer.isDescriptorArray;
        if (op == OpTypeStruct && !isFixed) throw Lack{};
        if (op == OpTypeStruct)
            pointer.isCoherent |= isCoherentMember(module, part.type, static_cast<uint32_t>(number));
        const Id inner = op == OpTypeStruct || op == OpTypeMatrix || view::ArrayType{module, part.type}
                             ? elementType(module, part.type, op == OpTypeStruct ? static_cast<uint32_t>(number) : 0)
                             : innermostComponent(module, part.type);
        if (pointer.isDescriptorArray) {
            if (view::ArrayType{module, inner}) throw Lack{};
            indexBy(index, {.kind = Indexing::Kind::Descriptor, .length = length});
            pointer.isDescriptorArray = false;
            part = {inner};
        } else if (isLocal) {
            if (length == 0) throw Lack{};
            if (!isFixed) indexBy(index, {.kind = kind, .stride = sizeOf(inner), .length = length});
            part = {inner, part.offset + (isFixed ? constants.startOf(part.type, number) : 0)};
        } else {
            if (isCooperativeMatrixType(module, part.type)) throw Lack{};
            if (!isFixed) indexBy(index, {.kind = kind, .stride = layout.stride(part), .length = length});
            part = layout.part(part, isFixed ? number : 0);
        }
    }
    pointer.matrixStride = part.matrixStride;
    pointer.isRowMajor = part.isRowMajor;
    if (code.steps.size() == firstStep && pointer.isConstant && code.slots[base].value != 0 &&
        part.offset < offsetMask / 2) {
        pointer.slot = slots.constant(code.slots[base].value + part.offset);
        pointer.lease = none;
        return define(inst, pointer);
    }
    if (code.steps.size() == firstStep && part.offset == 0) return share(pointer);
    if (code.steps.size() == firstStep) addIndexing(base, zeroSlot, {.kind = kind, .isChecked = false});
    const Value home = slots.homeOf(inst, 1);
    code.indexings.back().after = part.offset;
    code.steps.back().result = home.slot;
    pointer.slot = home.slot;
    pointer.lease = home.lease;
    pointer.isConstant = pointer.isBorrowed = false;
    define(inst, pointer);
}

void Translator::translateArrayLength() {
    const view::ArrayLength length{module, inst};
    const Layout::Part array = code.explicitLayout.part({length.structType()}, length.member());
    const uint64_t stride = code.explicitLayout.stride(array);
    if (stride == 0 || isAddressType(module, module.type(length.pointer()))) throw Lack{};
    emit({.action = Action::ArrayLength,
          .result = newResult().slot,
          .in = {valueOf(length.pointer()).slot},
          .detail = static_cast<uint32_t>(code.indexings.size())},
         accessWeight);
    code.indexings.push_back({.before = array.offset, .stride = stride});
}

uint32_t Translator::addFields(Id pointer, Id type) {
    const Value known = pointerOf(pointer);
    const Layout& layout = known.isNatural ? code.naturalLayout : code.explicitLayout;
    const uint32_t size = sizeOf(type);
    if (known.isDescriptorArray) throw Lack{};
    if (code.fields.size() + size > 2 * maxScalars) refuseSize("many loads and stores");
    const std::vector<Layout::Part> scalars = layout.scalars({type, 0, known.matrixStride, known.isRowMajor});
    if (scalars.size() != size) throw Lack{};
    const bool isInteger =
        module.op(inst) == OpLoad && hasCapability(module, spv::Capability::PhysicalStorageBufferAddresses);
    if (isInteger && !readValues) readValues = followReadValues(module, functions);
    const bool becomesAddress = isInteger && readValues->addresses.contains(inst);
    const auto first = static_cast<uint32_t>(code.fields.size());
    for (const Layout::Part& scalar : scalars) {
        Field field{scalar.offset, static_cast<uint32_t>(layout.size(scalar.type)), scalar.type};
        if (!std::has_single_bit(field.bytes) || field.bytes > 8 || field.offset > offsetMask) throw Lack{};
        if (isAddressType(module, field.type) ||
            (becomesAddress && field.bytes == 8 && view::IntType{module, field.type}))
            field.address = Field::Address::Whole;
        else if (becomesAddress && size == 2 && field.bytes == 4)
            field.address = code.fields.size() == first ? Field::Address::Low : Field::Address::High;
        code.fields.push_back(field);
    }
    return first;
}

void Translator::noteWrite(const Value& pointer) {
    const uint32_t number = variableNumbers.get(pointer.variable);
    (number != none ? code.variables[number].isWritten : code.writesAnywhere) = true;
}

void Translator::notePoll(Step& step) {
    const Id type = innermostComponent(module, module.type(inst));
    if (view::FloatType{module, type} || (!step.isCoherent && step.action != Action::Atomic)) return;
    if (!readValues) readValues = followReadValues(module, functions);
    step.isTested = readValues->tested.contains(inst);
    step.isPoll = step.isTested && code.blocks.back().loop != none;
    code.hasPolls |= step.isPoll;
    code.hasSignals |= step.isPoll;
    for (uint32_t loop = code.blocks.back().loop; step.isPoll && loop != none; loop = code.loops[loop].outer)
        code.loops[loop].polls = true;
}

Step& Translator::emitAccess(Step step, Id pointer) {
    const Value known = pointerOf(pointer);
    const uint32_t number = variableNumbers.get(known.variable);
    step.isAddress = isAddressType(module, module.type(pointer));
    step.isCoherent |= known.isCoherent;
    code.usesAddresses |= step.isAddress;
    code.hasCollectiveAccesses |= step.isCollective;
    uint32_t& grain = number != none && !step.isAddress ? code.variables[number].grain : code.addressGrain;
    for (uint32_t i = 0; i < step.count; ++i) grain = std::min(grain, code.fields[step.detail + i].bytes);
    if (step.mode == AccessMode::Write || step.mode == AccessMode::AtomicWrite) {
        if (step.isAddress)
            code.writesAddresses = true;
        else
            noteWrite(known);
    }
    if (step.mode != AccessMode::Write) notePoll(step);
    return emit(step, accessWeight * step.count * (step.action == Action::Atomic ? 4 : 1));
}

void Translator::load(Id pointer, const Value& target, Id type, bool isCoherent) {
    Step step{.action = Action::LoadLocal,
              .mode = AccessMode::Read,
              .result = target.slot,
              .in = {valueOf(pointer).slot},
              .count = target.size};
    if (isInSlots(pointer)) return static_cast<void>(emit(step, 2 * uint64_t{step.count}));
    step.action = Action::Load;
    step.detail = addFields(pointer, type);
    // Under Vulkan's memory model every access to shared memory is coherent, so there it tells of no flag.
    step.isCoherent =
        isCoherent &&
        (storageClassOf(module, pointer) != spv::StorageClass::Workgroup ||
         (module.op(inst) == OpLoad && view::Load{module, inst}.memory().has(spv::MemoryAccessMask::Volatile)));
    step.isSkipped = isOutsideSlice(inst);
    emitAccess(step, pointer);
}

void Translator::store(Id pointer, const Value& value, Id type, bool isCoherent) {
    const Value known = valueOf(pointer);
    if (value.size != sizeOf(type)) throw Lack{};
    Step step{
        .action = Action::StoreLocal, .mode = AccessMode::Write, .in = {known.slot, value.slot}, .count = value.size};
    if (isInSlots(pointer)) {
        if (known.isConstant && code.slots[known.slot].value != 0)
            return copy(static_cast<Slot>(code.slots[known.slot].value), value.slot, value.size);
        return static_cast<void>(emit(step, 2 * uint64_t{step.count}));
    }
    step.action = Action::Store;
    step.detail = addFields(pointer, type);
    step.isCoherent = isCoherent;
    step.isSkipped = value.isSkipped;
    emitAccess(step, pointer);
}

void Translator::translateAtomic() {
    const view::Atomic atomic{module, inst};
    const std::optional<Opcode> opcode = atomicOperation(atomic.op());
    const Id type = atomic.reads() ? atomic.type() : module.type(atomic.value());
    if (isInSlots(atomic.pointer())) throw Lack{};
    requireIeee(inst);
    const uint32_t width = scalarWidth(module, type);
    Step step{.action = Action::Atomic,
              .mode = atomic.writes() ? AccessMode::AtomicWrite : AccessMode::AtomicRead,
              .format = formatOf(width, width),
              .semantics = semanticsOf(atomic.scope(), atomic.semantics()),
              .result = atomic.reads() ? newResult().slot : slots.temporary(sizeOf(type)).slot,
              .in = {valueOf(atomic.pointer()).slot,
                     atomic.value() != Id::None ? valueOf(atomic.value()).slot : slots.constant(1),
                     atomic.isCompareExchange() ? valueOf(atomic.comparator()).slot : zeroSlot},
              .count = sizeOf(type),
              .detail = addFields(atomic.pointer(), type),
              .comparesFirst = atomic.isCompareExchange()};
    if (opcode) step.kernel = findOperation(*opcode, step.format).kernel;
    code.hasSignals = true;
    emitAccess(step, atomic.pointer());
}

} // namespace muster::execute
