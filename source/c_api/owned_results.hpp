// The C structs that the API hands out, each together with the C++ object that its strings point into.
#pragma once

#include <muster/instrument.hpp>
#include <muster/muster.h>
#include <muster/muster.hpp>

#include <memory_resource>

namespace muster {

struct OwnedResult : muster_result {
    explicit OwnedResult(Result given);

    Result owned;
    std::pmr::monotonic_buffer_resource arrays;
};

struct OwnedInstrumentation : muster_instrumentation {
    explicit OwnedInstrumentation(Instrumentation given);

    Instrumentation owned;
    std::pmr::monotonic_buffer_resource arrays;
};

} // namespace muster
