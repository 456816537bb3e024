#include "device/junit.hpp"

#include "support/files.hpp"
#include "support/markup.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster::device {
namespace {

std::string_view elementFor(Outcome::Kind kind) {
    switch (kind) {
    case Outcome::Kind::Passed: return {};
    case Outcome::Kind::Skipped: return "skipped";
    case Outcome::Kind::BadScript:
    case Outcome::Kind::InternalError: return "error";
    default: return "failure";
    }
}

} // namespace

std::string junitReport(std::span<const TestResult> results, const DeviceInfo& device) {
    std::string cases;
    double seconds = 0;
    for (const auto& [path, outcome, time] : results) {
        seconds += time;
        const std::string folder = folderOf(path);
        cases += fmt::format(R"(    <testcase name="{0}" classname="{1}" file="{0}" time="{2:.3f}")",
                             escapeMarkup(path), folder.empty() ? "." : escapeMarkup(folder), time);
        const std::string_view element = elementFor(outcome.kind);
        const auto cause = std::find_if(outcome.diagnostics.begin(), outcome.diagnostics.end(),
                                        [](const Diagnostic& each) { return each.severity == Severity::Error; });
        const bool hasCause = cause != outcome.diagnostics.end();
        const std::string message = hasCause                      ? cause->message
                                    : outcome.diagnostics.empty() ? ""
                                                                  : outcome.diagnostics[0].message;
        cases += element.empty() ? "/>\n"
                                 : fmt::format(">\n      <{0} message=\"{1}\">{2}</{0}>\n    </testcase>\n", element,
                                               escapeMarkup(message), escapeMarkup(outcome.text()));
    }
    const auto count = [&](std::string_view element) {
        return std::count_if(results.begin(), results.end(),
                             [&](const TestResult& result) { return elementFor(result.outcome.kind) == element; });
    };
    const std::string totals = fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")",
                                           results.size(), count("failure"), count("error"), count("skipped"), seconds);
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite name="muster" {0}>
    <properties>
      <property name="device" value="{1}"/>
      <property name="driver" value="{2}"/>
    </properties>
{3}  </testsuite>
</testsuites>
)",
                       totals, escapeMarkup(device.name), escapeMarkup(device.driver), cases);
}

} // namespace muster::device
