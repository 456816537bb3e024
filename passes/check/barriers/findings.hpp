#pragma once

#include "passes/check/barriers/check_barriers.hpp"
#include "passes/check/barriers/faults.hpp"

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace muster::analysis {

/// One finding for each cause in a module, however often it was inlined.
class Findings {
public:
    void add(const Module& module, Id entryPoint, const EntryPointFaults& found);
    std::vector<BarrierReport::Finding> take();

private:
    size_t findingFor(const Module& module, const Fault& fault, const EntryPointFaults& found);

    std::vector<BarrierReport::Finding> findings;
    std::vector<std::vector<std::string>> notedBarriers; ///< By finding.
    std::unordered_map<std::string, size_t> byCause;
    /// By what a fingerprint is made from. The count tells apart causes that look alike.
    std::unordered_map<std::string, uint32_t> timesSeen;
};

} // namespace muster::analysis
