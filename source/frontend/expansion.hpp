// Lets muster read and edit a source as the compiler will see it, with macros expanded and skipped lines gone.
//
// A preprocessor's output doesn't say where each token came from. So the files are first cut into segments, each with a
// numbered word in front, which the preprocessor passes on like any other:
//
//     the file       STUB(shade)                         #if 0   unused   #endif   int
//     with marks     @0 STUB(shade)                      #if 0   @1 unused #endif  @2 int
//     preprocessed   @0 float shade(float x) { ... }                               @2 int
//
// An edit to a token then replaces the text of its segment by the segment's edited tokens. All other text, every
// directive and every line break stays, so messages and debug information still point to the right line.
#pragma once

#include "frontend/languages.hpp"
#include "frontend/tokens.hpp"

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace muster::frontend {

class Expansion {
public:
    /// Gives the preprocessed text of the request's file; empty if that fails.
    using Preprocess = std::function<std::string(const Request&)>;

    /// A file that is preprocessed by itself, with what it includes: the input, or a module that Slang imports.
    struct Unit {
        std::vector<std::string_view> tokens;
        /// Each #pragma that is not skipped, with the index of the token that follows it.
        std::vector<std::pair<std::string_view, size_t>> pragmas;
    };

    /// Covers the files that the request has read so far, so it comes after a first compile.
    Expansion(const Request& original, const Preprocess& preprocess);

    /// The input's comes first.
    const std::deque<Unit>& units() const { return allUnits; }
    /// Of a token or a pragma. For a token out of a macro it is where the macro is used.
    Location locate(std::string_view token) const;

    /// False in a file that is included twice and expands differently, since both share one text.
    bool canEdit(Tokens tokens) const;
    /// Where `canEdit` is false, these make `withEditedFiles` throw `Refusal`.
    void replace(std::string_view token, std::string text);
    void insertBefore(std::string_view token, const std::string& text);
    void insertAfter(std::string_view token, const std::string& text);
    void removePragma(std::string_view pragma);
    bool isEdited(std::string_view token) const { return edits.contains(token.data()); }
    bool isEdited() const { return !edits.empty() || !removedPragmas.empty(); }

    /// Calls `use` with a request whose files have the edits.
    void withEditedFiles(const std::function<void(const Request&)>& use) const;

private:
    struct File {
        std::string path;
        std::string_view text;
        std::string marked;
        std::vector<std::string_view> tokens;
    };
    struct Segment {
        size_t file;
        size_t firstToken;
        std::vector<std::pair<const char*, const char*>> outputs{}; ///< One for each time that its file was read.
    };
    struct Edit {
        std::string before;
        std::string text;
        std::string after;
    };

    const std::string& markedText(const std::string& path, const std::string& text);
    void addUnit(const std::string& path, const Preprocess& preprocess);
    const Segment* segmentOf(std::string_view token) const;
    Edit& editOf(std::string_view token);
    std::string editedOutput(const std::pair<const char*, const char*>& output) const;
    std::string editedText(size_t file) const;

    const Request& request;
    std::deque<File> files;
    std::map<std::string, size_t> fileByPath; ///< By canonical path.
    std::vector<Segment> segments;            ///< Those of one file are consecutive, and in the order of its text.
    std::deque<std::string> outputs;
    std::map<const char*, size_t> segmentByOutput;
    std::deque<Unit> allUnits;
    std::map<const char*, Edit> edits;
    std::vector<const char*> removedPragmas;
};

/// Whether any file that the request has read holds the word, if only in a comment. Without it, there is no need to
/// run the preprocessor to look for it.
bool mayMention(const Request& request, std::string_view word);

} // namespace muster::frontend
