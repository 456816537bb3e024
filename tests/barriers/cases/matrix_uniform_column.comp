// expect: ok
// One column of the matrix is the invocation's own; the other bounds the loop.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    mat2 frame = mat2(vec2(count, rounds), vec2(data[gid]));
    frame[1] *= 2.0;
    for (float t = 0.0; t < frame[0].y; t += 1.0) {
        data[gid] += frame[1].x;
        barrier();
    }
}
