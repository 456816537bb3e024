#include "passes/check/graphics/agreement.hpp"

#include "ir/decorations.hpp"
#include "ir/effects.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/composites/parts.hpp"
#include "passes/analysis/control/workgroup.hpp"
#include "passes/check/causes.hpp"
#include "passes/execute/scalar_evaluation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

namespace muster::graphics {
namespace {

using analysis::Part;
using spv::BuiltIn;

/// One component of a built-in.
struct Coordinate {
    BuiltIn builtIn;
    uint32_t axis;
};

/// Looks through moves, and through conversions that round down or keep the value.
std::optional<Coordinate> coordinateIn(const Module& module, analysis::Parts& parts, Part part) {
    const auto isInteger = [&](Id value) { return module.op(scalarType(module, module.type(value))) == OpTypeInt; };
    for (part = parts.source(part);; part = parts.source({view::Unary{module, part.value}.operand(), part.path})) {
        const Op op = module.op(part.value);
        const bool keepsInteger =
            op == OpUConvert || op == OpSConvert || op == OpConvertUToF || op == OpConvertSToF ||
            (op == OpBitcast && isInteger(part.value) && isInteger(view::Unary{module, part.value}.operand()));
        if (!keepsInteger && op != OpConvertFToU && op != OpConvertFToS) break;
    }
    const view::Load load{module, part.value};
    const auto builtIn = load ? analysis::builtInOf(module, basePointer(module, load.pointer())) : std::nullopt;
    if (!builtIn) return std::nullopt;
    const view::AccessChain chain{module, load.pointer()};
    if (!chain || chain.indices().empty())
        return Coordinate{*builtIn, part.path == analysis::Path::Whole ? 0 : parts.head(part.path)};
    const auto axis = constantBits(module, chain.indices().front());
    return axis ? std::optional(Coordinate{*builtIn, static_cast<uint32_t>(*axis)}) : std::nullopt;
}

/// How many consecutive values of a coordinate a quad covers, starting at a multiple of that; 0 if that is unknown.
uint32_t quadExtentAlong(const Coordinate& coordinate, QuadLayout layout) {
    const bool isId =
        coordinate.builtIn == BuiltIn::LocalInvocationId || coordinate.builtIn == BuiltIn::GlobalInvocationId;
    if (coordinate.builtIn == BuiltIn::SubgroupLocalInvocationId) return 4;
    switch (layout) {
    case QuadLayout::Pixels: return coordinate.builtIn == BuiltIn::FragCoord && coordinate.axis < 2 ? 2 : 0;
    case QuadLayout::LocalIds: return isId ? 2 : 0;
    case QuadLayout::LocalIndices: return coordinate.builtIn == BuiltIn::LocalInvocationIndex ? 4 : 0;
    }
    return 0;
}

/// Whether a component of `value` tells which tile a coordinate lies in, for tiles that are made of whole quads:
/// `uvec2(gl_FragCoord.xy) / 16`, `ivec2(gl_FragCoord.xy / 16.0)`, `id >> 3` or `id < 8`.
bool namesTile(const Module& module, analysis::Parts& parts, Part value, QuadLayout layout) {
    const Op outer = module.op(value.value);
    const bool roundsDown = outer == OpConvertFToU || outer == OpConvertFToS;
    if (roundsDown) value = parts.source({view::Unary{module, value.value}.operand(), value.path});
    const view::Binary operation{module, value.value};
    if (roundsDown && operation.op() != OpFDiv) return false;
    const Part right = parts.source(parts.operand(value, operation.right()));
    std::optional<uint64_t> tile = splatBits(module, right.value);
    if (!tile) return false;
    if (operation.op() == OpShiftRightLogical || operation.op() == OpShiftRightArithmetic)
        tile = uint64_t{1} << std::min<uint64_t>(*tile, 63);
    const auto coordinate = coordinateIn(module, parts, parts.operand(value, operation.left()));
    const uint32_t extent = coordinate ? quadExtentAlong(*coordinate, layout) : 0;
    if (extent == 0) return false;
    if (!roundsDown) return *tile % extent == 0;
    const auto side = floatValue({*tile, bitWidth(module, operation.type()), true});
    return side && std::fmod(*side, extent) == 0;
}

bool isSameForPrimitive(const Module& module, const view::Load& load) {
    if (storageClassOf(module, load.pointer()) != spv::StorageClass::Input) return false;
    const auto isFlat = [](const auto& isDecorated) {
        using enum spv::Decoration;
        return isDecorated(Flat) || isDecorated(PerPrimitiveEXT) || isDecorated(PerVertexKHR);
    };
    bool isFlatMember = false;
    Id variable = load.pointer();
    for (view::AccessChain chain{module, variable}; chain; chain = {module, variable = chain.base()}) {
        Id type = pointeeOf(module, chain.base());
        for (const Id index : chain.indices()) {
            const auto member = static_cast<uint32_t>(constantBits(module, index).value_or(0));
            isFlatMember |= module.op(type) == OpTypeStruct && isFlat([&](spv::Decoration kind) {
                                return findMemberDecoration(module, type, member, kind) != Id::None;
                            });
            type = elementType(module, type, member);
        }
    }
    const auto builtIn = analysis::builtInOf(module, variable);
    if (!builtIn)
        return isFlatMember || isFlat([&](spv::Decoration kind) { return hasDecoration(module, variable, kind); });
    // Integer built-ins are declared flat even where they vary, so the decoration says nothing about them.
    using enum BuiltIn;
    constexpr std::array ofPrimitive{PrimitiveId, FrontFacing, Layer, ViewportIndex, ViewIndex, ShadingRateKHR};
    return std::ranges::find(ofPrimitive, *builtIn) != ofPrimitive.end();
}

} // namespace

QuadLayout quadLayoutOf(const Module& module, Id function, const ExecutionModes& modes) {
    for (const Id declared : modes.of(function)) {
        const spv::ExecutionMode mode = view::ExecutionMode{module, declared}.mode();
        if (mode == spv::ExecutionMode::DerivativeGroupQuadsKHR) return QuadLayout::LocalIds;
        if (mode == spv::ExecutionMode::DerivativeGroupLinearKHR) return QuadLayout::LocalIndices;
    }
    return QuadLayout::Pixels;
}

bool isTakenAsSameForSubgroup(const Module& module, Id value) {
    if (value == Id::None || module.op(value) == OpUndef) return true;
    if (analysis::isSameInSubgroup(module, value)) return true;
    if (const view::Load load{module, value}) {
        const auto builtIn = analysis::builtInOf(module, load.pointer());
        return builtIn == BuiltIn::SubgroupId || builtIn == BuiltIn::SubgroupSize;
    }
    // HLSL has long had no subgroup id, so people divide the local index by the subgroup's size.
    if (module.op(value) != OpUDiv) return false;
    analysis::Parts parts(module);
    const auto index = coordinateIn(module, parts, {view::Binary{module, value}.left()});
    const auto size = coordinateIn(module, parts, {view::Binary{module, value}.right()});
    return index && size && size->builtIn == BuiltIn::SubgroupSize &&
           (index->builtIn == BuiltIn::LocalInvocationIndex || index->builtIn == BuiltIn::LocalInvocationId);
}

bool isTakenAsSameForQuad(const Module& module, Id value, QuadLayout layout) {
    if (isTakenAsSameForSubgroup(module, value)) return true;
    switch (module.op(value)) {
    case OpGroupNonUniformQuadBroadcast:
    case OpGroupNonUniformQuadAllKHR:
    case OpGroupNonUniformQuadAnyKHR:
    case OpDPdxCoarse:
    case OpDPdyCoarse:
    case OpFwidthCoarse: return true;
    case OpLoad: return layout == QuadLayout::Pixels && isSameForPrimitive(module, {module, value});
    case OpUDiv:
    case OpSDiv:
    case OpShiftRightLogical:
    case OpShiftRightArithmetic:
    case OpULessThan:
    case OpSLessThan:
    case OpUGreaterThanEqual:
    case OpSGreaterThanEqual:
    case OpConvertFToU:
    case OpConvertFToS: break;
    default: return false;
    }
    analysis::Parts parts(module);
    for (uint32_t i = 0; i < componentCount(module, module.type(value)); ++i)
        if (!namesTile(module, parts, parts.component(value, i), layout)) return false;
    return true;
}

} // namespace muster::graphics
