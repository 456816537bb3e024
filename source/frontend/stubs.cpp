#include "frontend/stubs.hpp"

#include "frontend/slang_text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster::frontend {
namespace {

/// With a space only where the text has a gap, so that `>>` and `1.5` stay whole.
std::string spell(Tokens tokens) {
    std::string text;
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (i > 0 && tokens[i - 1].data() + tokens[i - 1].size() != tokens[i].data()) text += ' ';
        text += tokens[i];
    }
    return text;
}

struct Wrapper {
    std::string copiesIn;
    std::string copiesOut;
    std::vector<std::string> arguments;

    void addParameter(Tokens parameter) {
        parameter = parameter.first(findOutside(parameter, {"=", ":"}));
        size_t nameAt = findOutside(parameter, {"["});
        if (!parameter.empty() && parameter.back() != "]") nameAt = parameter.size();
        if (nameAt < 2) return;
        const std::string_view name = parameter[--nameAt];
        const auto has = [&](std::string_view word) {
            return std::find(parameter.begin(), parameter.end(), word) != parameter.end();
        };
        if (!has("out") && !has("inout")) {
            arguments.push_back(fmt::format("muster::stubArgument({})", name));
            return;
        }
        const std::string copy = arguments.emplace_back(fmt::format("muster_{}", name));
        copiesOut += fmt::format("{} = {}; ", name, copy);
        if (has("in") || has("inout")) {
            copiesIn += fmt::format("var {} = {}; ", copy, name);
        } else {
            const auto type = std::find(parameter.begin(), parameter.end(), "out") + 1;
            copiesIn += fmt::format("{} {}{}; ", spell({type, parameter.begin() + static_cast<std::ptrdiff_t>(nameAt)}),
                                    copy, spell(parameter.subspan(nameAt + 1)));
        }
    }
};

std::string wrapperFor(const SlangFunction& function) {
    Wrapper wrapper;
    for (Tokens rest = function.parameters(); !rest.empty();) {
        const size_t comma = findOutside(rest, {","});
        wrapper.addParameter(rest.first(comma));
        rest = rest.subspan(std::min(comma + 1, rest.size()));
    }
    std::string arguments;
    for (const std::string& argument : wrapper.arguments) arguments += (arguments.empty() ? "" : ", ") + argument;
    const std::string epilogue = wrapper.copiesOut.empty() ? "" : "defer { " + wrapper.copiesOut + "} ";
    return fmt::format(" [__unsafeForceInlineEarly] {} {{ {}{}return muster_stub_{}({}); }}", spell(function.head),
                       wrapper.copiesIn, epilogue, function.name(), arguments);
}

bool callsImported(Tokens body) {
    constexpr std::string_view call[] = {"imported", "(", ")"};
    for (size_t i = 1; i + std::size(call) <= body.size(); ++i) {
        const bool isQualified = body[i - 1] == "::" || body[i - 1] == ".";
        if (std::equal(std::begin(call), std::end(call), &body[i]) &&
            (!isQualified || (i > 1 && body[i - 2] == "muster")))
            return true;
    }
    return false;
}

} // namespace

std::string wrapSlangStubs(std::string text) {
    if (text.find("imported") == std::string::npos || text.find("muster") == std::string::npos) return text;
    const std::vector<std::string_view> tokens = tokenizeSlang(text);
    std::string wrapped;
    const char* copied = text.data();
    const auto insert = [&](const char* position, const std::string& addition) {
        wrapped.append(copied, position).append(addition);
        copied = position;
    };
    for (const SlangFunction& function : findSlangFunctions(tokens)) {
        if (!callsImported(function.body)) continue;
        insert(function.name().data(), "muster_stub_");
        insert(function.body.back().data() + function.body.back().size(), wrapperFor(function));
    }
    return wrapped.append(copied, text.data() + text.size() - copied);
}

} // namespace muster::frontend
