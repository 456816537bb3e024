// Cooperative matrices. Their elements are numbered row by row and dealt out to the lanes that hold them like cards:
// with 32 holders, lane 5 has the elements 5, 37, 69 and so on.
#include "ir/types.hpp"
#include "passes/execute/translate/translator.hpp"

namespace muster::execute {

bool Translator::translateCooperativeMatrix() {
    if (const view::CooperativeMatrixLength length{module, inst})
        share({.slot = slots.constant(sizeOf(length.matrixType().id)), .isConstant = true});
    else if (view::CooperativeMatrixAccess{module, inst})
        translateMatrixAccess();
    else if (view::CooperativeMatrixMulAdd{module, inst})
        translateMatrixProduct();
    else if (module.op(inst) == OpCooperativeMatrixConvertNV)
        share(valueOf(view::Unary{module, inst}.operand()));
    else
        return false;
    code.usesSubgroups = true;
    return true;
}

void Translator::translateMatrixAccess() {
    const view::CooperativeMatrixAccess access{module, inst};
    const view::CooperativeMatrixType type = access.matrixType();
    const Value pointer = pointerOf(access.pointer());
    const Layout& layout = pointer.isNatural ? code.naturalLayout : code.explicitLayout;
    const uint64_t order = constants.valueOf(access.layout());
    if (order > 1 || access.stride() == Id::None || isInSlots(access.pointer())) throw Lack{};
    const uint64_t columns = constants.valueOf(type.columns());
    const uint64_t elements = constants.valueOf(type.rows()) * columns;
    const uint32_t holders = constants.holdersOf(type.id);
    const Id pointee = pointeeOf(module, access.pointer());
    const uint64_t unit = layout.size(pointee != Id::None ? pointee : type.component());
    const auto wide = [&](Op op, Slot a, uint64_t b) { return compute(op, 64, {a, slots.constant(b)}); };

    const Slot lane = wide(OpUMod, builtIn(spv::BuiltIn::LocalInvocationIndex), holders);
    const Slot lineBytes = wide(OpIMul, valueOf(access.stride()).slot, unit);
    const Value matrix = access.isStore() ? valueOf(access.object()) : newResult();
    const uint32_t field = addFields(access.pointer(), type.component());
    const bool isAddress = isAddressType(module, module.type(access.pointer()));
    for (uint32_t i = 0; i < matrix.size; ++i) {
        const Slot element = wide(OpIAdd, lane, uint64_t{i} * holders);
        const Slot row = wide(OpUDiv, element, columns);
        const Slot column = wide(OpUMod, element, columns);
        const Slot line = compute(OpIMul, 64, {order == 0 ? row : column, lineBytes});
        const Slot offset =
            compute(OpIAdd, 64, {line, wide(OpIMul, order == 0 ? column : row, code.fields[field].bytes)});
        Slot address = addIndexing(pointer.slot, offset,
                                   {.kind = isAddress ? Indexing::Kind::Address : Indexing::Kind::Memory,
                                    .isChecked = false,
                                    .indexWidth = 64,
                                    .stride = 1});
        // The last cards may not go round. A collective access through null is dropped.
        if (uint64_t{i + 1} * holders > elements)
            address = compute(OpSelect, 64, {wide(OpULessThan, element, elements), address, zeroSlot});
        emitAccess({.action = access.isStore() ? Action::Store : Action::Load,
                    .mode = access.isStore() ? AccessMode::Write : AccessMode::Read,
                    .result = access.isStore() ? zeroSlot : matrix[i],
                    .in = {address, access.isStore() ? matrix[i] : zeroSlot},
                    .detail = field,
                    .isCollective = true,
                    .isSkipped = access.isStore() ? matrix.isSkipped : isOutsideSlice(inst)},
                   access.pointer());
    }
}

void Translator::translateMatrixProduct() {
    using Bit = spv::CooperativeMatrixOperandsMask;
    const view::CooperativeMatrixMulAdd product{module, inst};
    const Id matrices[] = {product.a(), product.b(), product.c(), inst};
    constexpr Bit signs[] = {Bit::MatrixASignedComponentsKHR, Bit::MatrixBSignedComponentsKHR,
                             Bit::MatrixCSignedComponentsKHR, Bit::MatrixResultSignedComponentsKHR};
    const auto typeOf = [&](Id matrix) { return view::CooperativeMatrixType{module, module.type(matrix)}; };
    const auto extent = [&](Id constant) { return static_cast<uint32_t>(constants.valueOf(constant)); };
    MatrixProduct shape{.rows = extent(typeOf(inst).rows()),
                        .columns = extent(typeOf(inst).columns()),
                        .depth = extent(typeOf(product.a()).columns()),
                        .holders = constants.holdersOf(product.type()),
                        .isFloat = module.op(typeOf(inst).component()) == OpTypeFloat,
                        .saturates = product.flags().has(Bit::SaturatingAccumulationKHR)};
    for (size_t i = 0; i < 4; ++i) {
        const view::CooperativeMatrixType type = typeOf(matrices[i]);
        const view::IntType integer{module, type.component()};
        // Specialization may have given the matrices sizes that don't fit together.
        if (extent(type.rows()) != (i == 1 ? shape.depth : shape.rows) ||
            extent(type.columns()) != (i == 0 ? shape.depth : shape.columns) ||
            constants.holdersOf(type.id) != shape.holders || static_cast<bool>(integer) == shape.isFloat)
            throw Lack{};
        shape.widths[i] = widthOf(matrices[i]);
        shape.encodings[i] = encodingOf(matrices[i]);
        shape.isSigned[i] = product.op() == OpCooperativeMatrixMulAddKHR ? product.flags().has(signs[i])
                                                                         : integer && integer.isSigned();
    }
    const Value result = newResult();
    emit({.action = Action::MultiplyMatrices,
          .result = result.slot,
          .in = {valueOf(product.a()).slot, valueOf(product.b()).slot, valueOf(product.c()).slot},
          .count = result.size,
          .detail = static_cast<uint32_t>(code.products.size())},
         uint64_t{result.size} * shape.depth + valueOf(product.a()).size + valueOf(product.b()).size);
    code.products.push_back(shape);
}

} // namespace muster::execute
