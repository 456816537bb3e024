#include "passes/check/graphics/warnings.hpp"

#include "ir/decorations.hpp"
#include "ir/location.hpp"
#include "passes/check/causes.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace muster::graphics {

constexpr size_t mostSitesShown = 4;

void Warnings::add(const Fault& fault, const std::function<Diagnostic()>& describe) {
    const auto [entry, isNew] = byCause.try_emplace(
        fmt::format("{} {}", fault.rule, analysis::placeKey(module, fault.cause)), Known{diagnostics.size(), {}});
    if (isNew) {
        const std::string file = locate(module, fault.cause).file;
        const std::string function = nameOf(module, module.origin(fault.cause).function);
        const std::string identity =
            fmt::format("{}\n{}\n{}\n{}", fault.rule, file.substr(file.find_last_of("/\\") + 1),
                        function.substr(0, function.find('(')), fault.names);
        diagnostics.push_back(describe());
        diagnostics.back().fingerprint =
            contentHash(fmt::format("{}\n{}", identity, timesSeen[identity]++)).substr(0, 16);
    }
    Known& known = entry->second;
    Diagnostic& warning = diagnostics[known.index];
    if (warning.entryPoints.empty() || warning.entryPoints.back() != entryPoint)
        warning.entryPoints.push_back(entryPoint);
    if (known.sites.size() < mostSitesShown && known.sites.insert(analysis::placeKey(module, fault.site)).second &&
        !isNew)
        warning.notes.push_back({locate(module, fault.site), "this goes wrong for the same reason"});
}

} // namespace muster::graphics
