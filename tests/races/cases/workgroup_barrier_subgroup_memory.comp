// expect: depends-on-input
// With mode == 77777 and subgroups of 16 or fewer, invocation 0 reads s[31], whose store by invocation 31 was released only to its subgroup.
#version 460
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 32) in;
layout(push_constant) uniform P { uint mode, n, m; };
layout(binding = 0) buffer O { uint o[]; };
layout(binding = 1) readonly buffer D { uint d[]; };
shared uint s[32];
void main(){ uint l = gl_LocalInvocationIndex;
  s[l] = l;
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
  if (mode == 77777u) o[l] = s[31u - l];
}
