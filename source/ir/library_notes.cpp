#include "ir/library_notes.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace muster {
namespace {

constexpr std::string_view notePrefix = "muster.";

LibraryNote parseNote(const Module& module, Id target, std::string_view text) {
    const std::vector<std::string_view> words = split(text, ' ');
    const auto& kinds = LibraryNote::namesOfKinds;
    const auto kind = std::find(kinds.begin(), kinds.end(), words.size() > 1 ? words[1] : "");
    if (words[0] != LibraryNote::version || kind == kinds.end())
        throw Refusal(RuleId::UnsupportedVersion, "this library is in the form of a newer muster",
                      "use that muster, or compile the library again from its source",
                      {.file = module.inputs[module.origin(target).input].path});
    return {target, static_cast<LibraryNote::Kind>(kind - kinds.begin()), {words.begin() + 2, words.end()}};
}

} // namespace

void addLibraryNote(Module& module, const LibraryNote& note) {
    const Id earlier = findDecoration(module, note.target, spv::Decoration::UserTypeGOOGLE);
    std::vector<Operand> operands{spv::Decoration::UserTypeGOOGLE};
    appendString(operands, (earlier != Id::None ? view::Decoration{module, earlier}.text() + ";" : "") + note.text());
    removeDecoration(module, note.target, spv::Decoration::UserTypeGOOGLE);
    decorate(module, note.target, operands);
    addExtension(module, LibraryNote::extension);
}

std::vector<LibraryNote> takeLibraryNotes(Module& module) {
    std::vector<LibraryNote> notes;
    bool needsExtension = false; // Front ends use the decoration too, for reflection.
    for (const Id section : {Id::Globals, Id::Functions}) {
        for (const Id target : module.children(section)) {
            const size_t known = notes.size();
            for (Id link = module[target].decorations; link != Id::None; link = module[link].decorations) {
                const view::Decoration decoration{module, link};
                if (decoration.kind() != spv::Decoration::UserTypeGOOGLE) continue;
                const std::string text = decoration.text();
                if (decoration.isOfMember() || !text.starts_with(notePrefix))
                    needsExtension = true;
                else
                    for (const std::string_view each : split(text, ';'))
                        notes.push_back(parseNote(module, target, each));
            }
            if (notes.size() > known) removeDecoration(module, target, spv::Decoration::UserTypeGOOGLE);
        }
    }
    if (notes.empty() || needsExtension) return notes;
    for (const Id extension : module.children(Id::Extensions))
        if (view::Text{module, extension}.text() == LibraryNote::extension) module.erase(extension);
    return notes;
}

} // namespace muster
