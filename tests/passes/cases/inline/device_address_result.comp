// A result that is a device address becomes a phi, and leaves no variable without its aliasing decoration.
// flags: vulkan1.2
// has 0: OpFunctionCall
// has 1: OpPhi %_ptr_Physical
// has 0: OpVariable %_ptr_Function
#version 460
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node left; Node right; int key; };
layout(push_constant) uniform Root { Node root; };
Node child(Node node) { if (node.key < 0) return node.left; return node.right; }
void main() { child(root).key = 1; }
