// Lets another process, in which the front end is warm already, do a front end's work.
#pragma once

#include "frontend/disk.hpp"
#include "frontend/frontend.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace muster::frontend {

enum class Compiler : uint8_t { Glslang, Slang };

/// The file that is loaded for it. A name without a folder is searched for by the system.
std::string libraryOf(Compiler compiler);

/// Gets a source that has its contents. Returns what `translateContents` would, or nothing to have that called here.
using Delegate = std::function<std::optional<Translation>(Compiler, const Source&, const Options&, Role)>;

/// From now on `translate` asks the delegate first, in the whole process. Only the command sets one.
void setDelegate(Delegate delegate);

/// Learns about other files from `disk` and the options' callback alone.
Translation translateContents(Source source, const Options& options, Role role, const Disk& disk);

} // namespace muster::frontend
