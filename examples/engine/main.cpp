// Renders a picture and runs a kernel with embedded shaders, then compiles a kernel at run time, as hot reload does.
#include "gpu.hpp"

#include "rings.frag.spv.h"
#include "screen.vert.spv.h"
#include "sum.comp.spv.h"

#include <muster/muster.hpp>

#include <cstdio>
#include <fstream>
#include <numeric>

namespace {

constexpr uint32_t pictureSize = 256;

bool renderPicture(Gpu& gpu, const char* path) {
    const std::vector<uint8_t> pixels = gpu.render(screen_vert_spv, rings_frag_spv, pictureSize, 15);
    std::ofstream file(path, std::ios::binary);
    file << "P6 " << pictureSize << ' ' << pictureSize << " 255\n";
    for (size_t at = 0; at < pixels.size(); at += 4) file.write(reinterpret_cast<const char*>(&pixels[at]), 3);
    const uint8_t* centre = &pixels[4 * (pictureSize + 1) * pictureSize / 2];
    std::printf("picture: %s, centre %d %d %d\n", path, centre[0], centre[1], centre[2]);
    return file.flush() && centre[0] == 255 && centre[2] == 0;
}

bool runKernel(Gpu& gpu) {
    std::vector<float> values(64);
    std::iota(values.begin(), values.end(), -53.0F);
    gpu.dispatch(sum_comp_spv, values);
    std::printf("kernel: the positive values of -53 to 10 add up to %g\n", values[0]);
    return values[0] == 55;
}

bool reloadKernel(Gpu& gpu) {
    const muster::Result result = muster::compile({.path = "edited.slang", .contents = R"(
        [[vk::binding(3, 1)]] RWStructuredBuffer<float> values;
        [shader("compute")] [numthreads(1, 1, 1)] void main() { values[0] *= 2; })"});
    for (const muster::Diagnostic& each : result.diagnostics)
        std::fprintf(stderr, "%s:%u: %s\n", each.location.file.c_str(), each.location.line, each.message.c_str());
    if (result.status != muster::Status::Ok) return false;
    float values[] = {21};
    gpu.dispatch(result.spirv, values);
    std::printf("hot reload: twice 21 is %g\n", values[0]);
    return values[0] == 42;
}

} // namespace

int main(int count, char** arguments) try {
    Gpu gpu;
    return renderPicture(gpu, count > 1 ? arguments[1] : "rings.ppm") && runKernel(gpu) && reloadKernel(gpu) ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "engine: %s\n", error.what());
    return 1;
}
