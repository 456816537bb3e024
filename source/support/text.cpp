#include "support/text.hpp"

#include "diagnostics/refusal.hpp"

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

namespace muster {
namespace {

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

std::string asUtf8(std::string_view bytes) {
    const bool isBigEndian = bytes.starts_with("\xFE\xFF");
    if (!isBigEndian && !bytes.starts_with("\xFF\xFE"))
        return std::string(bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    std::u16string units;
    const auto byteAt = [&](size_t at) { return static_cast<unsigned char>(bytes[at]); };
    for (size_t at = 2; at + 1 < bytes.size(); at += 2)
        units += static_cast<char16_t>(byteAt(isBigEndian ? at : at + 1) << 8 | byteAt(isBigEndian ? at + 1 : at));
    try {
        const std::u8string text = std::filesystem::path(units).u8string(); // The one converter that isn't deprecated.
        return {text.begin(), text.end()};
    } catch (const std::system_error&) {
        throw Refusal("io", "a file starts as UTF-16, but doesn't go on so", "save it again, as UTF-8");
    }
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
