#include "device/junit.hpp"

#include "support/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace muster::device {
namespace {

/// The length of the UTF-8 character that starts the text, or 0 if it is none that XML allows.
size_t xmlCharacterLength(std::string_view text) {
    const auto lead = static_cast<uint8_t>(text[0]);
    if (lead < 0x80) return lead >= ' ';
    const size_t length = std::countl_one(lead);
    if (length < 2 || length > std::min<size_t>(4, text.size())) return 0;
    uint32_t code = lead & 0x7f >> length;
    for (const char byte : text.substr(1, length - 1)) {
        if ((byte & 0xc0) != 0x80) return 0;
        code = code << 6 | (byte & 0x3f);
    }
    constexpr uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const bool excluded = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
    return code >= least[length] && !excluded ? length : 0;
}

std::string xmlText(std::string_view text) {
    std::string escaped;
    while (!text.empty()) {
        const size_t length = xmlCharacterLength(text);
        if (std::string_view("<>&\"\t\n\r").find(text[0]) != text.npos)
            escaped += fmt::format("&#{};", int{text[0]});
        else
            escaped += length ? text.substr(0, length) : "\xef\xbf\xbd";
        text.remove_prefix(std::max<size_t>(length, 1));
    }
    return escaped;
}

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
        cases += fmt::format(R"(    <testcase name="{0}" classname="{1}" file="{0}" time="{2:.3f}")", xmlText(path),
                             folder.empty() ? "." : xmlText(folder), time);
        const std::string_view element = elementFor(outcome.kind);
        const auto cause = std::find_if(outcome.diagnostics.begin(), outcome.diagnostics.end(),
                                        [](const Diagnostic& each) { return each.severity == Severity::Error; });
        const bool hasCause = cause != outcome.diagnostics.end();
        const std::string message = hasCause                      ? cause->message
                                    : outcome.diagnostics.empty() ? ""
                                                                  : outcome.diagnostics[0].message;
        cases += element.empty() ? "/>\n"
                                 : fmt::format(">\n      <{0} message=\"{1}\">{2}</{0}>\n    </testcase>\n", element,
                                               xmlText(message), xmlText(outcome.text()));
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
                       totals, xmlText(device.name), xmlText(device.driver), cases);
}

} // namespace muster::device
