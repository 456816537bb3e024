#include "frontend/expansion.hpp"

#include "diagnostics/refusal.hpp"
#include "support/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

// NOLINTBEGIN(bugprone-suspicious-stringview-data-usage): a token's address is its position in the text.
namespace muster::frontend {
namespace {

constexpr std::string_view segmentMark = "muster_segment_";

bool isPrecompiled(const std::string& path) { return extension(path) == ".slang-module"; }

std::string_view nameOfDirective(std::string_view token) {
    const std::vector<std::string_view> words =
        isDirective(token) ? tokenize(token.substr(1)) : std::vector<std::string_view>{};
    return words.empty() ? "" : words[0];
}

/// Tells where a mark can't change what the preprocessor makes of the text. That rules out any place within
/// parentheses, which may hold a macro's arguments, and before a mark such as `(` or `=`.
class SegmentCutter {
public:
    bool cutsBefore(std::string_view token) {
        const std::string_view directive = nameOfDirective(token);
        if (directive.starts_with("if")) depthAtIf.push_back(depth);
        if (isOneOf(directive, {"else", "elif"}) && !depthAtIf.empty()) depth = depthAtIf.back();
        if (directive == "endif" && !depthAtIf.empty()) depthAtIf.pop_back();
        if (isDirective(token)) {
            mustCut = mustCut || depth == 0 || directive == "include";
            return directive == "include" || (directive == "pragma" && depth == 0);
        }
        const bool cuts = mustCut || (depth == 0 && (isWord(token) || isOneOf(token, {"{", "}", ";"})));
        mustCut = false;
        depth = std::max(0, depth + (token == "(" ? 1 : token == ")" ? -1 : 0));
        return cuts;
    }

private:
    int depth = 0;
    std::vector<int> depthAtIf; ///< Each arm of an #if may open the same parenthesis.
    bool mustCut = true;
};

/// Calls `run` with a request for the file at `root`, in which each file has the text that `textOf` makes of its own.
template <class TextOf, class Run>
auto withOtherTexts(const Request& request, const std::string& root, const TextOf& textOf, const Run& run) {
    Options options = request.options;
    options.frontEnd.include = [&](const std::string& path) -> std::optional<std::string> {
        const std::string* text = request.files.find(path);
        if (text == nullptr) return std::nullopt;
        return isPrecompiled(path) ? *text : textOf(path, *text);
    };
    SourceFiles files(options.frontEnd, request.files.disk, root, options.frontEnd.include(root).value_or(""));
    return run(Request{root, request.language, request.stage, request.entry, request.role, options, files,
                       request.isStageGiven, request.isLanguageGuessed});
}

std::string_view textOfRange(const std::pair<const char*, const char*>& range) { return {range.first, range.second}; }

std::vector<std::string_view> tokensWithoutDirectives(std::string_view text) {
    std::vector<std::string_view> tokens = tokenize(text);
    std::erase_if(tokens, isDirective);
    return tokens;
}

} // namespace

Expansion::Expansion(const Request& original, const Preprocess& preprocess) : request(original) {
    // A file comes after the one that includes it, so what is still unread when its turn comes is a module.
    std::vector<std::string> paths = request.files.included();
    paths.insert(paths.begin(), request.path);
    for (const std::string& path : paths)
        if (!isPrecompiled(path) && !fileByPath.contains(request.files.disk.canonicalPath(path)))
            addUnit(path, preprocess);
}

const std::string& Expansion::markedText(const std::string& path, const std::string& text) {
    const auto [known, isNew] = fileByPath.try_emplace(request.files.disk.canonicalPath(path), files.size());
    if (!isNew) return files[known->second].marked;
    File& file = files.emplace_back(File{path, text, "", tokenize(text)});
    SegmentCutter cutter;
    const char* copied = text.data();
    for (size_t i = 0; i < file.tokens.size(); ++i) {
        const std::string_view token = file.tokens[i];
        if (!cutter.cutsBefore(token)) continue;
        file.marked.append(copied, token.data());
        file.marked += fmt::format(" {}{}{}", segmentMark, segments.size(), isDirective(token) ? '\n' : ' ');
        copied = token.data();
        segments.push_back({known->second, i});
    }
    return file.marked.append(copied, text.data() + text.size());
}

void Expansion::addUnit(const std::string& path, const Preprocess& preprocess) {
    const auto mark = [this](const std::string& name, const std::string& text) { return markedText(name, text); };
    const std::string& output = outputs.emplace_back(withOtherTexts(request, path, mark, preprocess));
    Unit& unit = allUnits.emplace_back();
    Segment* current = nullptr;
    for (const std::string_view token : tokensWithoutDirectives(output)) {
        const char* end = token.data() + token.size();
        size_t number = segments.size();
        if (token.starts_with(segmentMark)) std::from_chars(token.data() + segmentMark.size(), end, number);
        if (number < segments.size()) {
            current = &segments[number];
            current->outputs.emplace_back(end, end);
            segmentByOutput[end] = number;
            const std::string_view first = files[current->file].tokens[current->firstToken];
            if (nameOfDirective(first) == "pragma") unit.pragmas.emplace_back(first, unit.tokens.size());
        } else if (current != nullptr && !isDirective(files[current->file].tokens[current->firstToken])) {
            // What follows the mark of an #include directly is out of a built-in file.
            current->outputs.back().second = end;
            unit.tokens.push_back(token);
        }
    }
}

const Expansion::Segment* Expansion::segmentOf(std::string_view token) const {
    const auto next = segmentByOutput.upper_bound(token.data());
    return next == segmentByOutput.begin() ? nullptr : &segments[std::prev(next)->second];
}

Location Expansion::locate(std::string_view token) const {
    const auto holds = [&](const File& file) {
        return !std::less<>()(token.data(), file.text.data()) &&
               std::less<>()(token.data(), file.text.data() + file.text.size());
    };
    auto file = std::find_if(files.begin(), files.end(), holds);
    if (file == files.end()) {
        const Segment& segment = *segmentOf(token);
        file = files.begin() + static_cast<std::ptrdiff_t>(segment.file);
        token = file->tokens[segment.firstToken];
    }
    const std::string_view before(file->text.data(), token.data());
    return {.file = file->path,
            .line = static_cast<uint32_t>(std::ranges::count(before, '\n') + 1),
            .column = static_cast<uint32_t>(before.size() - before.rfind('\n'))};
}

bool Expansion::canEdit(Tokens tokens) const {
    return std::ranges::all_of(tokens, [&](std::string_view token) {
        const auto& all = segmentOf(token)->outputs;
        return all.size() == 1 || std::ranges::all_of(all, [&](const auto& output) {
                   return tokensWithoutDirectives(textOfRange(output)) ==
                          tokensWithoutDirectives(textOfRange(all.front()));
               });
    });
}

Expansion::Edit& Expansion::editOf(std::string_view token) {
    return edits.try_emplace(token.data(), Edit{"", std::string(token), ""}).first->second;
}

void Expansion::replace(std::string_view token, std::string text) { editOf(token).text = std::move(text); }
void Expansion::insertBefore(std::string_view token, const std::string& text) { editOf(token).before += text; }
void Expansion::insertAfter(std::string_view token, const std::string& text) { editOf(token).after += text; }
void Expansion::removePragma(std::string_view pragma) { removedPragmas.push_back(pragma.data()); }

std::string Expansion::editedOutput(const std::pair<const char*, const char*>& output) const {
    std::string text;
    const char* previousEnd = nullptr;
    for (const std::string_view token : tokensWithoutDirectives(textOfRange(output))) {
        if (previousEnd != nullptr && previousEnd != token.data()) text += ' ';
        previousEnd = token.data() + token.size();
        const auto edit = edits.find(token.data());
        text += edit == edits.end() ? std::string(token) : edit->second.before + edit->second.text + edit->second.after;
    }
    return text;
}

std::string Expansion::editedText(size_t file) const {
    const File& source = files[file];
    std::map<size_t, const Segment*> liveSegments; // By their first token. The others were skipped.
    for (const Segment& segment : segments)
        if (segment.file == file && !segment.outputs.empty()) liveSegments[segment.firstToken] = &segment;
    const auto hasEdit = [&](const auto& output) {
        return edits.lower_bound(output.first) != edits.lower_bound(output.second);
    };

    std::string text;
    const char* copied = source.text.data();
    bool isReplaced = false;
    for (size_t i = 0; i < source.tokens.size(); ++i) {
        const std::string_view token = source.tokens[i];
        text.append(copied, token.data());
        copied = token.data() + token.size();
        if (const auto live = liveSegments.find(i); live != liveSegments.end()) {
            const auto& all = live->second->outputs;
            isReplaced = std::ranges::any_of(all, hasEdit);
            const auto differs = [&](const auto& output) { return editedOutput(output) != editedOutput(all.front()); };
            if (isReplaced && std::ranges::any_of(all, differs))
                throw Refusal(RuleId::SourceError,
                              "muster has to rewrite this for the front end, but the file is included twice, and "
                              "means something else each time",
                              "include the file once, or give each use a copy of it", locate(token));
            if (isReplaced) text += " " + editedOutput(all.front()) + " ";
        }
        const bool isRemoved = isDirective(token) ? std::ranges::count(removedPragmas, token.data()) != 0 : isReplaced;
        text +=
            isRemoved ? std::string(static_cast<size_t>(std::ranges::count(token, '\n')), '\n') : std::string(token);
    }
    return text.append(copied, source.text.data() + source.text.size());
}

void Expansion::withEditedFiles(const std::function<void(const Request&)>& use) const {
    std::vector<std::string> texts;
    for (size_t file = 0; file < files.size(); ++file) texts.push_back(editedText(file));
    const auto textOf = [&](const std::string& path, const std::string& text) {
        const auto known = fileByPath.find(request.files.disk.canonicalPath(path));
        return known == fileByPath.end() ? text : texts[known->second];
    };
    withOtherTexts(request, request.path, textOf, use);
}

bool mayMention(const Request& request, std::string_view word) {
    const auto mentions = [&](const std::string& path) {
        return request.files.find(path)->find(word) != std::string::npos;
    };
    return mentions(request.path) || std::ranges::any_of(request.files.included(), mentions) ||
           std::ranges::any_of(request.options.frontEnd.defines,
                               [&](const Define& define) { return define.value.find(word) != std::string::npos; });
}

} // namespace muster::frontend
// NOLINTEND(bugprone-suspicious-stringview-data-usage)
