#pragma once

#include "passes/check/barriers/faults.hpp"

#include <muster/diagnostic.hpp>

namespace muster::analysis {

/// One diagnostic for each cause in a module, however often it was inlined.
class Findings {
public:
    void add(const Module& module, const Fault& fault);
    std::vector<Diagnostic> take() { return std::move(diagnostics); }

private:
    struct Known {
        std::vector<std::string> barriers;
    };
    std::vector<Diagnostic> diagnostics;
    std::vector<Known> known;
    std::unordered_map<std::string, size_t> byCause;
    std::unordered_map<std::string, uint32_t> timesSeen; ///< By what a fingerprint is made from.
};

/// The same for all copies of an instruction, and for all the instructions of a source line.
std::string placeKey(const Module& module, Id inst);

} // namespace muster::analysis
