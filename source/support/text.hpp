#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster {

std::string lowerCase(std::string_view text);
std::string_view trim(std::string_view text);
/// Without a byte order mark. Converts UTF-16, which that mark tells; throws `Refusal` at `path` if it is broken.
std::string asUtf8(std::string_view bytes, const std::string& path = {});
/// The reverse: `text` in the encoding of `original`, with its byte order mark.
std::string encodedLike(std::string_view original, std::string_view text);
/// With U+FFFD for what isn't UTF-8, as a path need not be.
std::string validUtf8(std::string_view bytes);

/// LF, CRLF and a lone CR each count once.
uint32_t countLineBreaks(std::string_view text);

/// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The candidate that `name` is most likely a misspelling of; empty if none is close.
std::string nearestName(std::string_view name, std::span<const std::string> candidates);

/// 128 bits of XXH3 as 32 hexadecimal digits; the same on every platform.
std::string contentHash(std::string_view bytes);

} // namespace muster
