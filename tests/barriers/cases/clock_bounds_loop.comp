// expect: divergent-barrier
// Each invocation reads the clock at its own time.
#version 460
#extension GL_EXT_shader_realtime_clock : require
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    while (clockRealtime2x32EXT().x < count) {
        barrier(); // <- barrier
    }
}
