#include "support/text.hpp"

#include "support/refusal.hpp"

#include <fmt/format.h>
#include <utf8.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <numeric>

namespace muster {
namespace {

constexpr std::string_view utf8Mark = "\xEF\xBB\xBF";

bool isUtf16(std::string_view bytes) { return bytes.starts_with("\xFE\xFF") || bytes.starts_with("\xFF\xFE"); }
/// Which of a UTF-16 unit's two bytes is the high one.
size_t highByteOf(std::string_view bytes) { return bytes.starts_with('\xFE') ? 0 : 1; }

size_t editDistance(std::string_view a, std::string_view b) {
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), size_t{0});
    for (const char letter : a) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b.size(); ++j) {
            const size_t substitution = diagonal + (letter == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({substitution, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

std::string lowerCase(std::string_view text) {
    std::string lower(text);
    for (char& c : lower)
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    return lower;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string asUtf8(std::string_view bytes, const std::string& path) {
    if (!isUtf16(bytes)) return std::string(bytes.substr(bytes.starts_with(utf8Mark) ? utf8Mark.size() : 0));
    const size_t high = highByteOf(bytes);
    std::u16string units;
    const auto byteAt = [&](size_t at) { return static_cast<unsigned char>(bytes[at]); };
    for (size_t at = 2; at + 1 < bytes.size(); at += 2)
        units += static_cast<char16_t>(byteAt(at + high) << 8 | byteAt(at + 1 - high));
    try {
        if (bytes.size() % 2 != 0) throw utf8::not_enough_room();
        return utf8::utf16to8(units);
    } catch (const utf8::exception&) {
        throw Refusal({.rule = "io",
                       .location = {.file = path},
                       .message = "this file starts as UTF-16, but doesn't go on so",
                       .fix = "save it again, as UTF-8"});
    }
}

std::string encodedLike(std::string_view original, std::string_view text) {
    if (!isUtf16(original)) return std::string(original.starts_with(utf8Mark) ? utf8Mark : "").append(text);
    const size_t high = highByteOf(original);
    std::string bytes(original.substr(0, 2));
    for (const char16_t unit : utf8::utf8to16(text)) {
        bytes += static_cast<char>(unit >> (high == 0 ? 8 : 0));
        bytes += static_cast<char>(unit >> (high == 0 ? 0 : 8));
    }
    return bytes;
}

std::string validUtf8(std::string_view bytes) { return utf8::replace_invalid(bytes); }

uint32_t countLineBreaks(std::string_view text) {
    uint32_t count = 0;
    for (size_t at = 0; at < text.size(); ++at)
        count += text[at] == '\n' || (text[at] == '\r' && !text.substr(at).starts_with("\r\n")) ? 1 : 0;
    return count;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        pieces.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    pieces.push_back(text);
    return pieces;
}

std::string nearestName(std::string_view name, std::span<const std::string> candidates) {
    constexpr size_t comparedLength = 128; // The distance is quadratic in it.
    const std::string wanted = lowerCase(name.substr(0, comparedLength));
    std::string nearest;
    size_t shortest = std::max<size_t>(2, wanted.size() / 2) + 1;
    for (const std::string& candidate : candidates) {
        const size_t distance = editDistance(wanted, lowerCase(std::string_view(candidate).substr(0, comparedLength)));
        if (distance < shortest) {
            shortest = distance;
            nearest = candidate;
        }
    }
    return nearest;
}

std::string contentHash(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

} // namespace muster
