// expect: depends-on-input
// With mode == 77777 invocation 0 reads s[63], which invocation 63 wrote and released, but nothing acquires.
#version 460
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 64) in;
layout(push_constant) uniform P { uint mode, n, m; };
layout(binding = 0) buffer O { uint o[]; };
layout(binding = 1) readonly buffer D { uint d[]; };
shared uint s[64];
void main(){ uint l = gl_LocalInvocationIndex;
  s[l] = l;
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsRelease);
  if (mode == 77777u) o[l] = s[63u - l];
}
