// What follows a callee that always discards is unreachable.
// has 0: OpFunctionCall
// has 1: OpKill
// has 0: OpStore
#version 460
layout(location = 0) in float x;
layout(location = 0) out float color;
void quit() { discard; }
void main() { quit(); color = x; }
