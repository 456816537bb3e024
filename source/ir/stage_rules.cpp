#include "ir/stage_rules.hpp"

#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

#include <bit>

namespace muster {
namespace {

constexpr unsigned derivativeGroupShift = 16;
constexpr StageSet bitsOf(Stage stage) {
    const auto bit = static_cast<StageSet>(stage);
    return hasWorkgroupSize(stage) ? bit | bit << derivativeGroupShift : bit;
}

namespace in {
constexpr StageSet vertex = bitsOf(Stage::Vertex);
constexpr StageSet control = bitsOf(Stage::TessellationControl);
constexpr StageSet evaluation = bitsOf(Stage::TessellationEvaluation);
constexpr StageSet geometry = bitsOf(Stage::Geometry);
constexpr StageSet fragment = bitsOf(Stage::Fragment);
constexpr StageSet task = bitsOf(Stage::Task);
constexpr StageSet mesh = bitsOf(Stage::Mesh);
constexpr StageSet rayGeneration = bitsOf(Stage::RayGeneration);
constexpr StageSet anyHit = bitsOf(Stage::AnyHit);
constexpr StageSet closestHit = bitsOf(Stage::ClosestHit);
constexpr StageSet miss = bitsOf(Stage::Miss);
constexpr StageSet intersection = bitsOf(Stage::Intersection);
constexpr StageSet callable = bitsOf(Stage::Callable);

constexpr StageSet tessellation = control | evaluation;
constexpr StageSet workgroups = bitsOf(Stage::Compute) | task | mesh;
constexpr StageSet beforeRaster = vertex | tessellation | geometry | mesh;
constexpr StageSet graphics = beforeRaster | task | fragment;
constexpr StageSet derivatives = fragment | workgroups >> derivativeGroupShift << derivativeGroupShift;
constexpr StageSet tracers = rayGeneration | closestHit | miss;
constexpr StageSet hits = anyHit | closestHit | intersection;
constexpr StageSet rays = tracers | hits | callable;
} // namespace in

StageSet stagesOfScope(const Module& module, Id scope) {
    const auto bits = constantBits(module, scope);
    if (bits == static_cast<uint32_t>(spv::Scope::Workgroup)) return in::workgroups | in::control;
    return bits == static_cast<uint32_t>(spv::Scope::ShaderCallKHR) ? in::rays : everyStage;
}

StageSet stagesOfStorage(spv::StorageClass storage) {
    using enum spv::StorageClass;
    switch (storage) {
    case Output: return in::graphics;
    case Workgroup: return in::workgroups;
    case TaskPayloadWorkgroupEXT: return in::task | in::mesh;
    case TileImageEXT: return in::fragment;
    case RayPayloadKHR:
    case HitObjectAttributeNV: return in::tracers;
    case IncomingRayPayloadKHR: return in::anyHit | in::closestHit | in::miss;
    case HitAttributeKHR: return in::hits;
    case CallableDataKHR: return in::tracers | in::callable;
    case IncomingCallableDataKHR: return in::callable;
    case ShaderRecordBufferKHR: return in::rays;
    default: return everyStage;
    }
}

StageSet stagesOfBuiltIn(spv::BuiltIn builtIn, bool isOutput) {
    using enum spv::BuiltIn;
    constexpr StageSet afterVertex = in::tessellation | in::geometry;
    switch (builtIn) {
    case Position:
    case PointSize: return isOutput ? in::beforeRaster : afterVertex;
    case ClipDistance:
    case CullDistance: return isOutput ? in::beforeRaster : afterVertex | in::fragment;
    case Layer:
    case ViewportIndex: return isOutput ? in::beforeRaster & ~in::control : in::fragment;
    case PrimitiveId: return isOutput ? in::geometry | in::mesh : afterVertex | in::fragment | in::mesh | in::hits;
    case PrimitiveShadingRateKHR: return in::vertex | in::geometry | in::mesh;
    case VertexIndex:
    case InstanceIndex:
    case BaseVertex:
    case BaseInstance: return in::vertex;
    case DrawIndex: return in::vertex | in::task | in::mesh;
    case ViewIndex: return in::graphics;
    case InvocationId: return in::control | in::geometry;
    case TessLevelOuter:
    case TessLevelInner: return isOutput ? in::control : in::evaluation;
    case TessCoord: return in::evaluation;
    case PatchVertices: return in::tessellation;
    case FragCoord:
    case PointCoord:
    case FrontFacing:
    case SampleId:
    case SamplePosition:
    case SampleMask:
    case FragDepth:
    case HelperInvocation:
    case FragStencilRefEXT:
    case FullyCoveredEXT:
    case BaryCoordKHR:
    case BaryCoordNoPerspKHR:
    case FragSizeEXT:
    case FragInvocationCountEXT:
    case ShadingRateKHR: return in::fragment;
    case NumWorkgroups:
    case WorkgroupId:
    case LocalInvocationId:
    case GlobalInvocationId:
    case LocalInvocationIndex:
    case NumSubgroups:
    case SubgroupId: return in::workgroups;
    case PrimitivePointIndicesEXT:
    case PrimitiveLineIndicesEXT:
    case PrimitiveTriangleIndicesEXT:
    case CullPrimitiveEXT: return in::mesh;
    case LaunchIdKHR:
    case LaunchSizeKHR: return in::rays;
    case WorldRayOriginKHR:
    case WorldRayDirectionKHR:
    case RayTminKHR:
    case RayTmaxKHR:
    case IncomingRayFlagsKHR:
    case CullMaskKHR: return in::hits | in::miss;
    case ObjectRayOriginKHR:
    case ObjectRayDirectionKHR:
    case InstanceId:
    case InstanceCustomIndexKHR:
    case ObjectToWorldKHR:
    case WorldToObjectKHR:
    case RayGeometryIndexKHR: return in::hits;
    case HitKindKHR:
    case HitTriangleVertexPositionsKHR: return in::anyHit | in::closestHit;
    default: return everyStage;
    }
}

bool isSubpassImage(const Module& module, Id type) {
    const view::ImageType image{module, type};
    return image && image.dim() == spv::Dim::SubpassData;
}

} // namespace

Stage stageOf(spv::ExecutionModel model) {
    using enum spv::ExecutionModel;
    switch (model) {
    case Vertex: return Stage::Vertex;
    case TessellationControl: return Stage::TessellationControl;
    case TessellationEvaluation: return Stage::TessellationEvaluation;
    case Geometry: return Stage::Geometry;
    case Fragment: return Stage::Fragment;
    case TaskNV:
    case TaskEXT: return Stage::Task;
    case MeshNV:
    case MeshEXT: return Stage::Mesh;
    case RayGenerationKHR: return Stage::RayGeneration;
    case AnyHitKHR: return Stage::AnyHit;
    case ClosestHitKHR: return Stage::ClosestHit;
    case MissKHR: return Stage::Miss;
    case IntersectionKHR: return Stage::Intersection;
    case CallableKHR: return Stage::Callable;
    default: return Stage::Compute;
    }
}

Stage stageOfEntry(const Module& module, Id entryPoint) { return stageOf(executionModelOf(module, entryPoint)); }

StageSet stageBitOf(const Module& module, const ExecutionModes& modes, Id entryPoint) {
    const Stage stage = stageOfEntry(module, entryPoint);
    if (!hasWorkgroupSize(stage)) return static_cast<StageSet>(stage);
    for (const Id mode : modes.of(entryFunction(module, entryPoint))) {
        if (isDerivativeGroupMode(view::ExecutionMode{module, mode}.mode()))
            return static_cast<StageSet>(stage) << derivativeGroupShift;
    }
    return static_cast<StageSet>(stage);
}

std::string describeStages(StageSet stages) {
    stages &= 2 * static_cast<StageSet>(Stage::Callable) - 1;
    const bool several = std::popcount(stages) > 1;
    std::string text = "the ";
    for (; stages != 0; stages &= stages - 1) {
        for (const char letter : identifierOf(static_cast<Stage>(stages & -stages))) {
            if (letter < 'a') text += ' ';
            text += static_cast<char>(letter | 0x20);
        }
        text += std::popcount(stages) > 2 ? ", " : std::popcount(stages) == 2 ? " and " : "";
    }
    return text + (several ? " stages" : " stage");
}

StageSet stagesOfInstruction(const Module& module, Id inst) {
    const Op op = module.op(inst);
    switch (op) {
    case OpKill:
    case OpTerminateInvocation:
    case OpDemoteToHelperInvocation:
    case OpIsHelperInvocationEXT:
    case OpBeginInvocationInterlockEXT:
    case OpEndInvocationInterlockEXT:
    case OpColorAttachmentReadEXT:
    case OpDepthAttachmentReadEXT:
    case OpStencilAttachmentReadEXT: return in::fragment;
    case OpExtInst: {
        const GLSLstd450 extended = glslOpcode(module, inst);
        const bool interpolates =
            extended >= GLSLstd450InterpolateAtCentroid && extended <= GLSLstd450InterpolateAtOffset;
        return interpolates ? in::fragment : everyStage;
    }
    case OpEmitVertex:
    case OpEndPrimitive:
    case OpEmitStreamVertex:
    case OpEndStreamPrimitive: return in::geometry;
    case OpEmitMeshTasksEXT: return in::task;
    case OpSetMeshOutputsEXT:
    case OpWritePackedPrimitiveIndices4x8NV: return in::mesh;
    case OpTraceRayKHR:
    case OpTraceNV:
    case OpTraceMotionNV:
    case OpTraceRayMotionNV: return in::tracers;
    case OpExecuteCallableKHR:
    case OpExecuteCallableNV: return in::tracers | in::callable;
    case OpReportIntersectionKHR: return in::intersection;
    case OpIgnoreIntersectionKHR:
    case OpIgnoreIntersectionNV:
    case OpTerminateRayKHR:
    case OpTerminateRayNV: return in::anyHit;
    case OpMemoryBarrier: return stagesOfScope(module, view::Barrier{module, inst}.memoryScope());
    case OpControlBarrier:
        if (module.version < 0x10300) return in::workgroups | in::control;
        return stagesOfScope(module, view::Barrier{module, inst}.executionScope()) &
               stagesOfScope(module, view::Barrier{module, inst}.memoryScope());
    default: break;
    }
    const Fact facts = factsOf(op);
    if (has(facts, Fact::Derivative)) return in::derivatives;
    if (has(facts, Fact::Atomic)) return stagesOfScope(module, view::Atomic{module, inst}.scope());
    if (has(facts, Fact::Unknown) && nameOf(op).starts_with("OpReorderThread")) return in::rayGeneration;
    if (has(facts, Fact::Unknown) && nameOf(op).starts_with("OpHitObject")) return in::tracers;
    return everyStage;
}

StageSet stagesOfVariable(const Module& module, Id variable) {
    const spv::StorageClass storage = storageClassOf(module, variable);
    const auto builtIn = builtInWithin(module, variable);
    if (builtIn == spv::BuiltIn::Position && storage == spv::StorageClass::Output) {
        constexpr StageSet withManyVertices = in::control | in::mesh;
        return module.op(pointeeOf(module, variable)) == OpTypeArray ? withManyVertices
                                                                     : in::beforeRaster & ~withManyVertices;
    }
    if (builtIn) return stagesOfStorage(storage) & stagesOfBuiltIn(*builtIn, storage == spv::StorageClass::Output);
    if (isSubpassImage(module, innermostPointee(module, variable))) return in::fragment;
    return storage == spv::StorageClass::Input ? in::graphics : stagesOfStorage(storage);
}

StageSet stagesOfMode(spv::ExecutionMode mode) {
    using enum spv::ExecutionMode;
    if (isInterlockMode(mode)) return in::fragment;
    if (isDerivativeGroupMode(mode)) return in::workgroups;
    switch (mode) {
    case Invocations:
    case InputPoints:
    case InputLines:
    case InputLinesAdjacency:
    case InputTrianglesAdjacency:
    case OutputLineStrip:
    case OutputTriangleStrip: return in::geometry;
    case SpacingEqual:
    case SpacingFractionalEven:
    case SpacingFractionalOdd:
    case VertexOrderCw:
    case VertexOrderCcw:
    case PointMode:
    case Quads:
    case Isolines: return in::tessellation;
    case Triangles: return in::tessellation | in::geometry;
    case OutputVertices: return in::tessellation | in::geometry | in::mesh;
    case OutputPoints: return in::geometry | in::mesh;
    case OutputLinesEXT:
    case OutputTrianglesEXT:
    case OutputPrimitivesEXT: return in::mesh;
    case Xfb: return in::vertex | in::tessellation | in::geometry;
    case PixelCenterInteger:
    case OriginUpperLeft:
    case OriginLowerLeft:
    case EarlyFragmentTests:
    case EarlyAndLateFragmentTestsAMD:
    case PostDepthCoverage:
    case DepthReplacing:
    case DepthGreater:
    case DepthLess:
    case DepthUnchanged:
    case StencilRefReplacingEXT:
    case NonCoherentColorAttachmentReadEXT:
    case NonCoherentDepthAttachmentReadEXT:
    case NonCoherentStencilAttachmentReadEXT:
    case RequireFullQuadsKHR: return in::fragment;
    case LocalSize:
    case LocalSizeId: return in::workgroups;
    default: return everyStage;
    }
}

std::optional<spv::BuiltIn> builtInWithin(const Module& module, Id variable) {
    if (const auto value = decorationValue(module, variable, spv::Decoration::BuiltIn))
        return static_cast<spv::BuiltIn>(*value);
    const Id link = findMemberDecoration(module, innermostPointee(module, variable), 0, spv::Decoration::BuiltIn);
    if (link == Id::None) return std::nullopt;
    return view::Decoration{module, link}.value<spv::BuiltIn>();
}

} // namespace muster
