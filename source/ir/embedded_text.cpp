#include "ir/embedded_text.hpp"

#include "ir/facts.hpp"
#include "ir/views.hpp"

#include <string_view>

namespace muster {

std::string embeddedText(const Module& module, const std::string& file) {
    constexpr auto debugSource = static_cast<DebugOp>(35);
    constexpr auto debugSourceContinued = static_cast<DebugOp>(102);
    const auto isFile = [&](Id string) { return module.op(string) == OpString && module.string(string, 0) == file; };
    std::string text;
    bool isInFile = false;
    for (const Id section : {Id::Sources, Id::Globals}) {
        for (const Id inst : module.children(section)) {
            const view::ExtInst description{module, inst};
            if (const view::Source source{module, inst}) {
                isInFile = text.empty() && isFile(source.file());
                if (isInFile) text = source.text();
            } else if (isDebug(module, inst, debugSource)) {
                isInFile = text.empty() && description.arguments().size() > 1 && isFile(description.argument(0));
                if (isInFile) text = view::Text{module, description.argument(1)}.text();
            } else if (isInFile && module.op(inst) == OpSourceContinued) {
                text += view::Text{module, inst}.text();
            } else if (isInFile && isDebug(module, inst, debugSourceContinued)) {
                text += view::Text{module, description.argument(0)}.text();
            }
        }
    }
    // glslang lists its options before the text of a SPIR-V 1.0 module.
    constexpr std::string_view firstLine = "#line 1\n";
    const size_t start = text.starts_with("// OpModuleProcessed") ? text.find(firstLine) : std::string::npos;
    return start == std::string::npos ? text : text.substr(start + firstLine.size());
}

} // namespace muster
