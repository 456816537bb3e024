#pragma once

#include "ir/module.hpp"

#include <muster/diagnostic.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

namespace muster::graphics {

/// Keeps one warning for each cause, however often it was inlined and however many instructions suffer from it.
class Warnings {
public:
    explicit Warnings(const Module& source) : module(source) {}

    void startEntryPoint(uint32_t position) { entryPoint = position; }

    struct Fault {
        std::string_view rule;
        Id site;  ///< The instruction that goes wrong.
        Id cause; ///< The one to change. Faults of one rule are one warning if these stand at one place.
        /// The user's names for what is involved. With the function they make the fingerprint, which has no line in
        /// it, so that it outlasts edits.
        std::string names;
    };
    /// `describe` is called only for a new cause.
    void add(const Fault& fault, const std::function<Diagnostic()>& describe);

    std::vector<Diagnostic> take() { return std::move(diagnostics); }

private:
    struct Known {
        size_t index;
        std::unordered_set<std::string> sites;
    };

    const Module& module;
    uint32_t entryPoint = 0;
    std::vector<Diagnostic> diagnostics;
    std::unordered_map<std::string, Known> byCause;
    std::unordered_map<std::string, uint32_t> timesSeen; ///< By what a fingerprint is made from.
};

} // namespace muster::graphics
