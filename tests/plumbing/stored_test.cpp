#include "tests/support/paths.hpp"

#include <muster/instrument.hpp>
#include <muster/muster.hpp>

#include <gtest/gtest.h>

#include <vector>

namespace muster {
namespace {

TEST(Stored, AModuleThatTheFirstReleaseInstrumentedOpensWhole) {
    const Source stored{test::sourcePath("tests/command/stored/instrumented.spvasm")};
    const Instrumentation table = readInstrumentation(compile(stored, {.level = Level::Untouched}).spirv).value();
    EXPECT_EQ(table.set, 0U);
    EXPECT_EQ(table.binding, 1U);
    EXPECT_EQ(table.reportBytes, 64U);
    ASSERT_EQ(table.sites.size(), 2U);
    const Site& division = table.sites[0];
    EXPECT_EQ(division.condition, "non-zero-divisor");
    EXPECT_EQ(division.location.file, "divide.comp");
    EXPECT_EQ(division.location.line, 3U);
    EXPECT_EQ(division.location.function, "ratio");
    EXPECT_EQ(division.callers.at(0).line, 4U);
    EXPECT_EQ(table.sites[1].condition, "index-in-range");
    EXPECT_EQ(table.sites[1].subject, "table");

    std::vector<uint32_t> report(table.reportBytes / 4);
    report[8 + 3] = 5; // The second record's count.
    const std::vector<Violation> violations = decodeReport(table, report);
    ASSERT_EQ(violations.size(), 1U);
    EXPECT_EQ(violations[0].site, 1U);
    EXPECT_EQ(violations[0].count, 5U);
}

} // namespace
} // namespace muster
