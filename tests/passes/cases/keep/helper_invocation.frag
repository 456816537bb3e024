// The built-in changes at the demote.
// flags: -O
// has 2: OpLoad %bool
#version 460
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in float x;
layout(location = 0) out float color;
void main() { bool before = gl_HelperInvocation; if (x < 0.0) demote; color = float(before != gl_HelperInvocation); }
