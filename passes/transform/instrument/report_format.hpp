// The two stored formats of instrumentation: the report buffer, and the table of sites. See docs/inspect.md.
#pragma once

#include "ir/module.hpp"

#include <muster/instrument.hpp>

namespace muster::plan {

constexpr uint32_t reportVersion = 1;

// A site's record: the invocation's three words, the count, and two operands of two words each.
constexpr uint32_t recordWords = 8;
constexpr uint32_t countWord = 3;
constexpr uint32_t firstOperandWord = 4;

/// `unique-store-index` names an invocation by its workgroup's index above these bits, and its own in them.
constexpr uint32_t localIndexBits = 16;

bool hasSiteTable(const Module& module);
void addSiteTable(Module& module, const Instrumentation& instrumentation);

} // namespace muster::plan
