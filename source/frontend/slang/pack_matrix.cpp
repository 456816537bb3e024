#include "frontend/slang/pack_matrix.hpp"

#include "diagnostics/refusal.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

namespace muster::frontend {
namespace {

struct MatrixUse {
    std::string_view type;
    bool isRowMajor;
    bool takesKeyword; ///< False for an argument of a generic, as in `StructuredBuffer<float4x4>`.
};

bool isMatrixTypeName(std::string_view word) {
    constexpr std::string_view sizes = "1234";
    if (word.size() < 6 || word[word.size() - 2] != 'x') return word == "matrix";
    const std::string_view scalar = word.substr(0, word.size() - 3);
    return sizes.find(word.back()) != std::string_view::npos &&
           sizes.find(word[scalar.size()]) != std::string_view::npos &&
           isOneOf(scalar, {"float", "half", "double", "int", "uint", "bool", "min16float", "min16int", "min16uint",
                            "float16_t", "float32_t", "float64_t", "int16_t", "int32_t", "int64_t", "uint16_t",
                            "uint32_t", "uint64_t"});
}

/// Goes through one unit's declarations. Functions are left out, since only memory has a layout.
class MatrixFinder {
public:
    MatrixFinder(Expansion& edited, const Expansion::Unit& searched, bool rowMajor)
        : source(edited), unit(searched), tokens(searched.tokens), isRowMajorByDefault(rowMajor) {}

    void addUses(std::vector<MatrixUse>& uses) {
        std::map<size_t, size_t> functionEnds;
        for (const SourceFunction& function : findFunctions(tokens))
            functionEnds[indexOfToken(function.head.front())] = indexOfToken(function.body.back()) + 1;
        for (size_t start = 0, end = 0; start < tokens.size(); start = end) {
            end = start;
            while (end < tokens.size() && !functionEnds.contains(end) && !isOneOf(tokens[end], {";", "{", "}"})) ++end;
            if (functionEnds.contains(end))
                end = functionEnds[end];
            else
                readDeclaration(start, end++, uses);
        }
    }

    /// The layout that the pragmas before that token state, if there are any.
    std::optional<bool> statedBefore(size_t position) {
        for (; nextPragma < unit.pragmas.size() && unit.pragmas[nextPragma].second <= position; ++nextPragma) {
            const std::string_view pragma = unit.pragmas[nextPragma].first;
            const std::vector<std::string_view> words = tokenize(pragma.substr(1));
            if (words.size() < 2 || words[1] != "pack_matrix") continue;
            if (words.size() != 5 || !isOneOf(words[3], {"row_major", "column_major"}))
                throw Refusal(RuleId::SourceError, "this #pragma pack_matrix names no layout",
                              "write pack_matrix(row_major) or pack_matrix(column_major)", source.locate(pragma));
            stated = words[3] == "row_major";
            source.removePragma(pragma);
        }
        return stated;
    }

private:
    size_t indexOfToken(const std::string_view& token) const { return static_cast<size_t>(&token - tokens.data()); }

    void readDeclaration(size_t start, size_t end, std::vector<MatrixUse>& uses) {
        const Tokens declaration = tokens.subspan(start, end - start);
        if (std::ranges::any_of(declaration, [](std::string_view word) {
                return isOneOf(word, {"row_major", "column_major", "static", "groupshared"});
            }))
            return;
        const bool isPrototype = findOutside(declaration, {"("}) < findOutside(declaration, {"=", ":"});
        if (isPrototype && !holdsToken(declaration, "layout")) return;
        const bool isAlias = holdsToken(declaration, "typealias");
        const size_t last = isAlias ? declaration.size() : findOutside(declaration, {"=", ":"});
        for (size_t at = 0; at < last; ++at) {
            const auto alias = aliases.find(declaration[at]);
            // A member may be called `matrix`, and then its type has come first.
            if ((alias == aliases.end() && !isMatrixTypeName(declaration[at])) ||
                (!isAlias && (at + 1 == last || isOneOf(declaration[at + 1], {"[", ","}))))
                continue;
            std::optional<bool> layout = statedBefore(start + at);
            if (alias != aliases.end() && alias->second) layout = alias->second;
            const bool isArgument = findOutside(declaration, {declaration[at]}) != at;
            if (!isArgument && isAlias)
                aliases[declaration[findOutside(declaration, {"typealias"}) + 1]] = layout;
            else if (!isArgument && holdsToken(declaration, "typedef"))
                aliases[declaration[at + findOutside(declaration.subspan(at), {"["}) - 1]] = layout;
            else
                uses.push_back({declaration[at], layout.value_or(isRowMajorByDefault), !isArgument});
            return;
        }
    }

    Expansion& source;
    const Expansion::Unit& unit;
    Tokens tokens;
    bool isRowMajorByDefault;
    size_t nextPragma = 0;
    std::optional<bool> stated;
    std::map<std::string_view, std::optional<bool>> aliases; ///< One that precedes all pragmas follows them, as in DXC.
};

} // namespace

bool honourPackMatrix(Expansion& source, bool isRowMajorByDefault) {
    std::vector<MatrixUse> uses;
    std::optional<bool> chosen;
    for (const Expansion::Unit& unit : source.units()) {
        MatrixFinder finder(source, unit, isRowMajorByDefault);
        finder.addUses(uses);
        if (const std::optional<bool> last = finder.statedBefore(unit.tokens.size()); !chosen) chosen = last;
    }
    if (!chosen) return isRowMajorByDefault;
    const auto rigid = std::ranges::find(uses, false, &MatrixUse::takesKeyword);
    if (!uses.empty()) chosen = rigid != uses.end() ? rigid->isRowMajor : uses.front().isRowMajor;
    for (const MatrixUse& use : uses) {
        if (use.isRowMajor == *chosen) continue;
        if (!use.takesKeyword)
            throw Refusal(RuleId::SourceError,
                          "#pragma pack_matrix gives this matrix another layout than an earlier one, and Slang can "
                          "give only one to all that are arguments of templates",
                          "put the matrix in a struct, or keep DXC and let muster replace its optimizer",
                          source.locate(use.type));
        source.insertBefore(use.type, use.isRowMajor ? "row_major " : "column_major ");
    }
    return *chosen;
}

} // namespace muster::frontend
