// muster's shader-side API for Slang and HLSL. See docs/shader-api.md.
module muster;

[vk::constant_id(1398030663)]
internal const uint muster_stageMarker = 0;
[vk::constant_id(1398030664)]
internal const bool muster_uniformMarker = false;
[vk::constant_id(1398030665)]
internal const int muster_importMarker = 0;

namespace muster {

/// The values of VkShaderStageFlagBits.
public enum Stage : uint {
    Unknown = 0x0,
    Vertex = 0x1,
    TessellationControl = 0x2,
    TessellationEvaluation = 0x4,
    Geometry = 0x8,
    Fragment = 0x10,
    Compute = 0x20,
    Task = 0x40,
    Mesh = 0x80,
    RayGeneration = 0x100,
    AnyHit = 0x200,
    ClosestHit = 0x400,
    Miss = 0x800,
    Intersection = 0x1000,
    Callable = 0x2000,
}

/// The stage that runs this code.
[ForceInline]
public Stage currentStage() { return Stage(muster_stageMarker); }

/// Gives x, and tells the barrier check that it is the same for the whole workgroup.
[ForceInline]
public T assumeUniform<T : __BuiltinType>(T x) {
    return spirv_asm { %zero:$$T = OpConstantNull; result:$$T = OpSelect $muster_uniformMarker %zero $x };
}
[ForceInline]
public vector<T, N> assumeUniform<T : __BuiltinType, let N : int>(vector<T, N> x) {
    let marker = vector<bool, N>(muster_uniformMarker);
    return spirv_asm { %zero:$$vector<T, N> = OpConstantNull; result:$$vector<T, N> = OpSelect $marker %zero $x };
}

/// Makes the enclosing function a stub, whose real body is in a library.
[ForceInline]
public int imported() {
    // The branch keeps Slang from inlining the stub, and the write through a pointer keeps optimizers from dropping it.
    int exponent = 0;
    if (muster_importMarker != 0) spirv_asm { %unused:$$float = OpExtInst glsl450 Frexp $(1.0) &exponent };
    return 0;
}

/// Hides from Slang where a stub's argument comes from, so that it keeps the stub's parameters as they are declared.
[ForceInline]
public T stubArgument<T>(T value) { return spirv_asm { result:$$T = OpCopyObject $value }; }

// Stage-only operations that compile in any stage. Call them behind a test of currentStage().

#define MUSTER_DERIVATIVE(name, instruction)                                                                           \
    [ForceInline] public float name(float p) { return spirv_asm { instruction $$float result $p }; }                   \
    [ForceInline] public vector<float, N> name<let N : int>(vector<float, N> p) {                                      \
        return spirv_asm { instruction $$vector<float, N> result $p };                                                 \
    }
MUSTER_DERIVATIVE(ddx, OpDPdx)
MUSTER_DERIVATIVE(ddy, OpDPdy)
MUSTER_DERIVATIVE(fwidth, OpFwidth)
MUSTER_DERIVATIVE(ddx_fine, OpCapability DerivativeControl; OpDPdxFine)
MUSTER_DERIVATIVE(ddy_fine, OpCapability DerivativeControl; OpDPdyFine)
MUSTER_DERIVATIVE(fwidth_fine, OpCapability DerivativeControl; OpFwidthFine)
MUSTER_DERIVATIVE(ddx_coarse, OpCapability DerivativeControl; OpDPdxCoarse)
MUSTER_DERIVATIVE(ddy_coarse, OpCapability DerivativeControl; OpDPdyCoarse)
MUSTER_DERIVATIVE(fwidth_coarse, OpCapability DerivativeControl; OpFwidthCoarse)

/// Samples a texture of any shape with an implicit level of detail.
__generic<T : ITexelElement, Shape : __ITextureShape, let isArray : int, let samples : int, let format : int>
[ForceInline]
public T sample(_Texture<T, Shape, isArray, 0, samples, 0, 0, 0, format> texture, SamplerState state,
                vector<float, Shape.dimensions + isArray> location, float bias = 0) {
    return spirv_asm {
        %combined:__sampledImageType(texture) = OpSampledImage $texture $state;
        %texel:__sampledType(T) = OpImageSampleImplicitLod %combined $location Bias $bias;
        __truncate $$T result __sampledType(T) %texel
    };
}

/// The same for a combined texture and sampler, such as Sampler2D.
__generic<T : ITexelElement, Shape : __ITextureShape, let isArray : int, let samples : int, let format : int>
[ForceInline]
public T sample(_Texture<T, Shape, isArray, 0, samples, 0, 0, 1, format> texture,
                vector<float, Shape.dimensions + isArray> location, float bias = 0) {
    return spirv_asm {
        %texel:__sampledType(T) = OpImageSampleImplicitLod $texture $location Bias $bias;
        __truncate $$T result __sampledType(T) %texel
    };
}

/// Demotes the invocation to a helper, as `discard` does in HLSL.
[ForceInline]
public void discardFragment() {
    spirv_asm {
        OpExtension "SPV_EXT_demote_to_helper_invocation";
        OpCapability DemoteToHelperInvocation;
        OpDemoteToHelperInvocation
    };
}

/// The same as GroupMemoryBarrierWithGroupSync().
[ForceInline]
public void barrier() { spirv_asm { OpControlBarrier Workgroup Workgroup AcquireRelease|WorkgroupMemory }; }

} // namespace muster
