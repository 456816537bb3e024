// Where a barrier can go in one source file, and the text that puts it there in the file's own style.
#pragma once

#include "diagnostics/source_edit.hpp"
#include "driver/fix/statements.hpp"

#include <muster/diagnostic.hpp>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster::driver {

struct NewBarrier {
    size_t statement = 0;
    bool isAfter = false;
    BarrierProposal::Memory memory = BarrierProposal::Memory::Shared;
    auto operator<=>(const NewBarrier&) const = default;
};

class SourceText {
public:
    SourceText(std::string filePath, std::string fileBytes, bool isGlslFile);
    SourceText(const SourceText&) = delete; // The tokens point into the text.
    SourceText& operator=(const SourceText&) = delete;

    const std::string& bytes() const { return original; }

    /// The places that the proposal may mean, the likeliest first. Its location may lack a column, or have a wrong one.
    std::vector<NewBarrier> placesFor(const BarrierProposal& proposal) const;
    /// The same side of each statement around that one, from the inside out.
    std::vector<NewBarrier> placesAround(const NewBarrier& barrier) const;

    /// Sorted by position. A body without braces gets them.
    std::vector<SourceEdit> editsFor(std::span<const NewBarrier> barriers) const;
    /// The file's bytes after such edits, in its own encoding.
    std::string bytesWith(std::span<const SourceEdit> edits) const;

private:
    struct Insertion;

    bool canTakeNeighbour(size_t statement) const;
    void addInsertions(size_t index, std::span<const NewBarrier> barriers, std::vector<Insertion>& insertions) const;
    std::vector<std::string_view> wordsOfBarrier(BarrierProposal::Memory memory) const;

    size_t startOf(size_t token) const;
    size_t endOf(size_t token) const { return startOf(token) + code[token].text.size(); }
    size_t startOfLine(size_t offset) const;
    std::string_view indentAt(size_t token) const;
    bool startsLine(size_t token) const;
    size_t startOfPreamble(size_t token) const;
    std::optional<size_t> endOfLineAfter(size_t token) const;
    std::string_view lineBreakNear(size_t offset) const;

    std::string path;
    std::string original;
    bool isGlsl;
    std::string text;
    std::vector<SourceToken> code;
    std::vector<SourceToken> others; ///< Comments and directives.
    std::vector<Statement> statements;
};

} // namespace muster::driver
