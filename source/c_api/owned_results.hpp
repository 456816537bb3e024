// The C structs that the API hands out, each together with the C++ object that its strings point into.
#pragma once

#include <muster/instrument.hpp>
#include <muster/muster.h>
#include <muster/muster.hpp>
#include <muster/pipeline.hpp>

#include <cstdint>
#include <memory_resource>
#include <vector>

namespace muster {

struct OwnedResult : muster_result {
    explicit OwnedResult(Result given);
    explicit OwnedResult(PipelineResult given);

    Result owned;
    std::vector<std::vector<uint32_t>> ownedModules;
    std::pmr::monotonic_buffer_resource arrays;
};

struct OwnedInstrumentation : muster_instrumentation {
    explicit OwnedInstrumentation(Instrumentation given);

    Instrumentation owned;
    std::pmr::monotonic_buffer_resource arrays;
};

} // namespace muster
