// muster's shader-side API for GLSL. See docs/shader-api.md.
#ifndef MUSTER_GLSL
#define MUSTER_GLSL

#extension GL_EXT_spirv_intrinsics : require

// Desktop GLSL warns about a precision qualifier, and OpenGL ES may need one.
#ifdef GL_ES
#define MUSTER_HIGHP highp
#else
#define MUSTER_HIGHP
#endif

// The values of VkShaderStageFlagBits.
#define MUSTER_STAGE_UNKNOWN 0x0u
#define MUSTER_STAGE_VERTEX 0x1u
#define MUSTER_STAGE_TESSELLATION_CONTROL 0x2u
#define MUSTER_STAGE_TESSELLATION_EVALUATION 0x4u
#define MUSTER_STAGE_GEOMETRY 0x8u
#define MUSTER_STAGE_FRAGMENT 0x10u
#define MUSTER_STAGE_COMPUTE 0x20u
#define MUSTER_STAGE_TASK 0x40u
#define MUSTER_STAGE_MESH 0x80u
#define MUSTER_STAGE_RAY_GENERATION 0x100u
#define MUSTER_STAGE_ANY_HIT 0x200u
#define MUSTER_STAGE_CLOSEST_HIT 0x400u
#define MUSTER_STAGE_MISS 0x800u
#define MUSTER_STAGE_INTERSECTION 0x1000u
#define MUSTER_STAGE_CALLABLE 0x2000u

// The stage that runs this code. It is a constant expression.
layout(constant_id = 1398030663) const uint muster_stageMarker = 0u;
#define muster_currentStage() muster_stageMarker

// Gives x, and tells the barrier check that it is the same for the whole workgroup. MUSTER_DECLARE_ASSUME_UNIFORM adds
// it for another scalar or vector type, such as uint64_t.
layout(constant_id = 1398030664) const bool muster_uniformMarker = false;
#define MUSTER_DECLARE_ASSUME_UNIFORM(T) T muster_assumeUniform(T x) { return muster_uniformMarker ? T(0) : x; }
#define MUSTER_ASSUME_UNIFORM(P, T) P T muster_assumeUniform(P T x) { return muster_uniformMarker ? T(0) : x; }
#define MUSTER_ASSUME_UNIFORM_EACH(P, T1, T2, T3, T4)                                                                  \
    MUSTER_ASSUME_UNIFORM(P, T1) MUSTER_ASSUME_UNIFORM(P, T2) MUSTER_ASSUME_UNIFORM(P, T3) MUSTER_ASSUME_UNIFORM(P, T4)
MUSTER_DECLARE_ASSUME_UNIFORM(bool)
MUSTER_DECLARE_ASSUME_UNIFORM(bvec2)
MUSTER_DECLARE_ASSUME_UNIFORM(bvec3)
MUSTER_DECLARE_ASSUME_UNIFORM(bvec4)
MUSTER_ASSUME_UNIFORM_EACH(highp, int, ivec2, ivec3, ivec4)
MUSTER_ASSUME_UNIFORM_EACH(highp, uint, uvec2, uvec3, uvec4)
MUSTER_ASSUME_UNIFORM_EACH(highp, float, vec2, vec3, vec4)
#undef MUSTER_ASSUME_UNIFORM_EACH
#undef MUSTER_ASSUME_UNIFORM

// Makes the enclosing function a stub, whose real body is in a library.
layout(constant_id = 1398030665) const int muster_importMarker = 0;
spirv_instruction(id = 83) int muster_useMarker(int marker);
#define muster_imported() muster_useMarker(muster_importMarker)

// Stage-only operations that compile in any stage. Call them behind a test of muster_currentStage().

#define MUSTER_DERIVATIVE(instruction, name)                                                                           \
    instruction MUSTER_HIGHP float name(MUSTER_HIGHP float p);                                                         \
    instruction MUSTER_HIGHP vec2 name(MUSTER_HIGHP vec2 p);                                                           \
    instruction MUSTER_HIGHP vec3 name(MUSTER_HIGHP vec3 p);                                                           \
    instruction MUSTER_HIGHP vec4 name(MUSTER_HIGHP vec4 p);
MUSTER_DERIVATIVE(spirv_instruction(id = 207), muster_dFdx)
MUSTER_DERIVATIVE(spirv_instruction(id = 208), muster_dFdy)
MUSTER_DERIVATIVE(spirv_instruction(id = 209), muster_fwidth)
MUSTER_DERIVATIVE(spirv_instruction(capabilities = [51], id = 210), muster_dFdxFine)
MUSTER_DERIVATIVE(spirv_instruction(capabilities = [51], id = 211), muster_dFdyFine)
MUSTER_DERIVATIVE(spirv_instruction(capabilities = [51], id = 212), muster_fwidthFine)
MUSTER_DERIVATIVE(spirv_instruction(capabilities = [51], id = 213), muster_dFdxCoarse)
MUSTER_DERIVATIVE(spirv_instruction(capabilities = [51], id = 214), muster_dFdyCoarse)
MUSTER_DERIVATIVE(spirv_instruction(capabilities = [51], id = 215), muster_fwidthCoarse)
#undef MUSTER_DERIVATIVE

#define MUSTER_SAMPLE(Sampler, Coordinate)                                                                             \
    spirv_instruction(id = 87)                                                                                         \
    MUSTER_HIGHP vec4 muster_texture(MUSTER_HIGHP Sampler s, MUSTER_HIGHP Coordinate p);                               \
    spirv_instruction(id = 87)                                                                                         \
    MUSTER_HIGHP vec4 muster_sampleWithOperand(MUSTER_HIGHP Sampler s, MUSTER_HIGHP Coordinate p,                      \
                                               spirv_literal int mask, MUSTER_HIGHP float operand);
MUSTER_SAMPLE(sampler2D, vec2)
MUSTER_SAMPLE(sampler2DArray, vec3)
MUSTER_SAMPLE(sampler3D, vec3)
MUSTER_SAMPLE(samplerCube, vec3)
#ifndef GL_ES
MUSTER_SAMPLE(sampler1D, float)
MUSTER_SAMPLE(sampler1DArray, vec2)
MUSTER_SAMPLE(samplerCubeArray, vec4)
#endif
#undef MUSTER_SAMPLE
#define muster_textureBias(s, p, bias) muster_sampleWithOperand(s, p, 1, bias)

// OpKill ends a block, which an intrinsic can't, so this demotes the invocation to a helper.
spirv_instruction(extensions = ["SPV_EXT_demote_to_helper_invocation"], capabilities = [5379], id = 5380)
void muster_discard();

// The same as barrier() in a compute shader.
spirv_instruction(id = 224) void muster_controlBarrier(uint execution, uint memory, uint semantics);
#define muster_barrier() muster_controlBarrier(2u, 2u, 0x108u)

#endif
