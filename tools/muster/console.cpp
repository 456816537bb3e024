#include "tools/muster/console.hpp"

#include "diagnostics/report.hpp"
#include "support/os.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster::cli {

Console::Console(std::span<const Source> sources, std::FILE* destination)
    : stream(destination),
      renderer(stream == stderr && os::errorsGoToTerminal() && os::environmentVariable("NO_COLOR").empty()) {
    addSources(sources);
}

void Console::addSources(std::span<const Source> sources) {
    for (const Source& source : sources)
        if (source.contents && source.language != Language::Spirv) renderer.addSource(source.path, *source.contents);
}

void Console::print(const Diagnostic& diagnostic) {
    if (isAccepted(diagnostic)) return;
    showProgress("");
    std::fputs(renderer.render(diagnostic).c_str(), stream);
}

void Console::showProgress(const std::string& line) {
    if (line.empty() && !progressShown) return;
    progressShown = !line.empty() && os::errorsGoToTerminal();
    // Wrapping is turned off, so that a long line can be erased too.
    if (os::errorsGoToTerminal())
        fmt::print(stderr, "\r\x1B[K\x1B[?7l{}\x1B[?7h", line);
    else
        fmt::print(stderr, "{}\n", line);
}

void Console::print(const Result& result) {
    for (const Diagnostic& diagnostic : result.diagnostics) print(diagnostic);
    for (const PassTime& time : result.passTimes) {
        const auto total =
            std::find_if(totals.begin(), totals.end(), [&](const PassTime& each) { return each.pass == time.pass; });
        if (total == totals.end())
            totals.push_back(time);
        else
            total->seconds += time.seconds;
    }
}

void Console::printPassTimes() const {
    double sum = 0;
    for (const PassTime& total : totals) {
        fmt::print(stderr, "{:10.3f} ms  {}\n", total.seconds * 1e3, total.pass);
        sum += total.seconds;
    }
    if (!totals.empty()) fmt::print(stderr, "{:10.3f} ms  total\n", sum * 1e3);
}

} // namespace muster::cli
