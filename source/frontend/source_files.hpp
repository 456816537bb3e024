#pragma once

#include "frontend/disk.hpp"

#include <muster/muster.hpp>

#include <map>

namespace muster::frontend {

/// The folder in which a front end finds muster.glsl and muster.slang.
constexpr std::string_view builtInFolder = "<muster>";

/// The text files of one translation: the input itself, built-in files, the include callback's, then the disk's.
class SourceFiles {
public:
    /// `rewrite`, if given, is applied to the text of each file.
    using Rewrite = std::string (*)(std::string);
    SourceFiles(const FrontEndOptions& options, const Disk& onDisk, const std::string& inputPath, std::string inputText,
                Rewrite rewrite = nullptr);

    /// In UTF-8, without a byte order mark; null if there is no such file. The text lives as long as this object.
    const std::string* find(const std::string& path);

    /// The files that `find` has given besides the input and the built-in ones, in that order.
    const std::vector<std::string>& included() const { return includedPaths; }

    /// Whether the input or a file that it has included holds these characters anywhere, even in a comment.
    bool anyHolds(std::string_view characters) const;

    const Disk& disk;

private:
    const std::string& keep(const std::string& path, std::string text);

    const IncludeCallback& callback;
    Rewrite rewriteText;
    std::map<std::string, std::string> texts;
    std::vector<std::string> includedPaths;
};

} // namespace muster::frontend
