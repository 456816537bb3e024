#include "driver/fix/source_text.hpp"

#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include <utility>

namespace muster::driver {

struct SourceText::Insertion {
    size_t offset;
    /// At one offset, what ends a statement comes first, from the inside out, and then what starts one.
    int64_t order;
    std::string text;
};

SourceText::SourceText(std::string filePath, std::string fileBytes, bool isGlslFile)
    : path(std::move(filePath)), original(std::move(fileBytes)), isGlsl(isGlslFile), text(asUtf8(original, path)) {
    for (const SourceToken& token : tokenizeSource(text))
        (token.isInDirective || token.kind == SourceToken::Kind::Comment ? others : code).push_back(token);
    statements = findStatements(code);
}

/// A function, or the block that is its body, can't; nor can the braces of a loop or a branch.
bool SourceText::canTakeNeighbour(size_t index) const {
    const Statement& statement = statements[index];
    return statement.parent &&
           (statement.kind != Statement::Kind::Block || statements[*statement.parent].kind == Statement::Kind::Block);
}

std::vector<NewBarrier> SourceText::placesFor(const BarrierProposal& proposal) const {
    using enum BarrierProposal::Place;
    const Location& where = proposal.location;
    std::vector<size_t> onLine;
    for (size_t index = 0; index < statements.size(); ++index) {
        const Statement& each = statements[index];
        const bool isInHead = code[each.first].line <= where.line && where.line <= code[each.lastOfHead].line;
        // The test of a `do` loop is on its last line.
        const bool isInTail = each.kind == Statement::Kind::Loop && code[each.last].line == where.line;
        if (each.kind != Statement::Kind::Block && each.parent && (isInHead || isInTail)) onLine.push_back(index);
    }
    std::stable_partition(onLine.begin(), onLine.end(), [&](size_t index) {
        const Statement& each = statements[index];
        if (where.column == 0 || code[each.first].line != where.line) return false;
        const size_t offset = startOfLine(startOf(each.first)) + where.column - 1;
        return startOf(each.first) <= offset && offset < endOf(each.lastOfHead);
    });
    std::vector<NewBarrier> places;
    for (const size_t index : onLine) {
        std::optional<size_t> anchor = index;
        if (proposal.place == EndOfLoopBody) {
            while (anchor && statements[*anchor].kind != Statement::Kind::Loop) anchor = statements[*anchor].parent;
            if (anchor) anchor = statements[*anchor].lastChild;
            if (anchor && statements[*anchor].kind == Statement::Kind::Block) anchor = statements[*anchor].lastChild;
        }
        if (anchor) places.push_back({*anchor, proposal.place != BeforeStatement, proposal.memory});
    }
    return places;
}

std::vector<NewBarrier> SourceText::placesAround(const NewBarrier& barrier) const {
    std::vector<NewBarrier> places;
    for (auto outer = statements[barrier.statement].parent; outer; outer = statements[*outer].parent)
        if (canTakeNeighbour(*outer)) places.push_back({*outer, barrier.isAfter, barrier.memory});
    return places;
}

std::vector<std::string_view> SourceText::wordsOfBarrier(BarrierProposal::Memory memory) const {
    using enum BarrierProposal::Memory;
    if (!isGlsl)
        return {memory == Shared ? "GroupMemoryBarrierWithGroupSync();" : "DeviceMemoryBarrierWithGroupSync();"};
    // GLSL's barrier() orders shared memory alone.
    if (memory == Shared) return {"barrier();"};
    return {memory == Buffer ? "memoryBarrierBuffer();" : "memoryBarrierImage();", "barrier();"};
}

// A statement on lines of its own gets a line beside it, and any other gets its neighbour within the line:
//
//     for (...)                 for (...) {
//         a[i] = b[i];    ->        a[i] = b[i];         if (c) f();   ->   if (c) { f(); barrier(); }
//                                   barrier();
//                               }
void SourceText::addInsertions(size_t index, std::span<const NewBarrier> barriers,
                               std::vector<Insertion>& insertions) const {
    const Statement& statement = statements[index];
    const Statement& parent = statements[*statement.parent];
    const bool needsBraces = parent.kind != Statement::Kind::Block;
    const std::optional<size_t> lineEnd = endOfLineAfter(statement.last);
    const bool hasOwnLines = startsLine(statement.first) && lineEnd;
    const bool breaksBefore = needsBraces ? hasOwnLines : startsLine(statement.first);
    const bool breaksAfter = hasOwnLines;
    const std::string_view lineBreak = lineBreakNear(endOf(statement.last));
    const std::string_view indent = indentAt(statement.first);

    std::string before = needsBraces && !hasOwnLines ? "{ " : "";
    std::string after;
    for (const NewBarrier& barrier : barriers) {
        if (barrier.statement != index) continue;
        for (const std::string_view call : wordsOfBarrier(barrier.memory)) {
            if (barrier.isAfter)
                after += breaksAfter ? fmt::format("{}{}{}", lineBreak, indent, call) : fmt::format(" {}", call);
            else
                before += breaksBefore ? fmt::format("{}{}{}", indent, call, lineBreak) : fmt::format("{} ", call);
        }
    }
    const auto depth = static_cast<int64_t>(statement.depth);
    const size_t keyword = statement.first - 1 == parent.lastOfHead ? parent.first : statement.first - 1; // Or `else`.
    if (needsBraces) after += hasOwnLines ? fmt::format("{}{}}}", lineBreak, indentAt(keyword)) : " }";
    if (needsBraces && hasOwnLines) insertions.push_back({endOf(statement.first - 1), depth, " {"});
    insertions.push_back({breaksBefore ? startOfPreamble(statement.first) : startOf(statement.first), depth, before});
    insertions.push_back({breaksAfter ? *lineEnd : endOf(statement.last), -depth, after});
}

std::vector<SourceEdit> SourceText::editsFor(std::span<const NewBarrier> barriers) const {
    std::set<size_t> anchors;
    for (const NewBarrier& barrier : barriers) anchors.insert(barrier.statement);
    std::vector<Insertion> insertions;
    for (const size_t anchor : anchors) addInsertions(anchor, barriers, insertions);
    std::ranges::stable_sort(insertions, {}, [](const Insertion& each) { return std::pair(each.offset, each.order); });

    std::vector<SourceEdit> edits;
    for (const auto& [offset, order, inserted] : insertions) {
        if (inserted.empty()) continue;
        if (edits.empty() || edits.back().offset != offset) {
            const std::string_view before = std::string_view(text).substr(0, offset);
            SourceEdit edit{.file = path, .offset = offset, .line = 1 + countLineBreaks(before), .column = 1};
            for (const char c : before.substr(startOfLine(offset)))
                edit.column += (c & 0xC0) == 0x80 ? 0 : (c & 0xF8) == 0xF0 ? 2 : 1;
            edits.push_back(std::move(edit));
        }
        edits.back().text += inserted;
    }
    return edits;
}

std::string SourceText::bytesWith(std::span<const SourceEdit> edits) const {
    std::string edited = text;
    for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) edited.insert(edit->offset, edit->text);
    return encodedLike(original, edited);
}

size_t SourceText::startOf(size_t token) const { return static_cast<size_t>(code[token].text.data() - text.data()); }

size_t SourceText::startOfLine(size_t offset) const {
    return offset == 0 ? 0 : text.find_last_of("\r\n", offset - 1) + 1;
}

std::string_view SourceText::indentAt(size_t token) const {
    const std::string_view line = std::string_view(text).substr(startOfLine(startOf(token)));
    return line.substr(0, line.find_first_not_of(" \t"));
}

bool SourceText::startsLine(size_t token) const {
    return startOfLine(startOf(token)) + indentAt(token).size() == startOf(token);
}

/// The comments and `#pragma unroll` right above a statement are its own, and nothing may come between.
size_t SourceText::startOfPreamble(size_t token) const {
    size_t start = startOfLine(startOf(token));
    uint32_t line = code[token].line;
    auto other = std::ranges::lower_bound(others, line, {}, &SourceToken::line);
    while (other != others.begin()) {
        --other;
        if (other->line + countLineBreaks(other->text) + 1 != line) break;
        const auto firstOnLine = std::ranges::lower_bound(others, other->line, {}, &SourceToken::line);
        const auto offset = static_cast<size_t>(firstOnLine->text.data() - text.data());
        const bool isPragma = firstOnLine != other && std::next(firstOnLine)->text == "pragma";
        if ((firstOnLine->isInDirective && !isPragma) || text.find_first_not_of(" \t", startOfLine(offset)) != offset ||
            offset < endOf(token - 1))
            break;
        other = firstOnLine;
        start = startOfLine(offset);
        line = other->line;
    }
    return start;
}

/// Nothing if more than comments follows the token on its line.
std::optional<size_t> SourceText::endOfLineAfter(size_t token) const {
    size_t offset = endOf(token);
    while ((offset = text.find_first_not_of(" \t", offset)) != std::string::npos) {
        if (text[offset] == '\r' || text[offset] == '\n') return offset;
        const auto comment =
            std::ranges::find(others, &text[offset], [](const auto& each) { return each.text.data(); });
        if (comment == others.end()) break;
        offset += comment->text.size();
    }
    return std::nullopt;
}

std::string_view SourceText::lineBreakNear(size_t offset) const {
    size_t at = text.find_first_of("\r\n", offset);
    if (at == std::string::npos) at = text.find_first_of("\r\n");
    if (at == std::string::npos || text[at] == '\n') return "\n";
    return text[at + 1] == '\n' ? "\r\n" : "\r";
}

} // namespace muster::driver
