// Plain data as bytes, for another process of the same program. cereal does the work, and Boost.PFR lists the fields
// of each aggregate for it, so a new field travels by itself. Include this only in source files: it is slow to compile.
#pragma once

#include <boost/pfr/core.hpp>
#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <functional>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>

namespace cereal {

template <class Archive, class Aggregate>
    requires(std::is_class_v<Aggregate> && std::is_aggregate_v<Aggregate> && !requires(Aggregate all) { all.cbegin(); })
void serialize(Archive& archive, Aggregate& value) {
    boost::pfr::for_each_field(value, [&](auto& field) { archive(field); });
}

/// A callback means nothing in another process, and arrives empty.
template <class Archive, class Signature>
void serialize(Archive& /*archive*/, std::function<Signature>& /*callback*/) {}

} // namespace cereal

namespace muster {

template <class Value>
std::string toBytes(const Value& value) {
    std::ostringstream stream;
    cereal::BinaryOutputArchive archive(stream);
    archive(value);
    return std::move(stream).str();
}

/// Throws if the bytes end early. They must come from `toBytes`, in the same build of muster.
template <class Value>
Value fromBytes(std::string_view bytes) {
    std::istringstream stream{std::string(bytes)};
    cereal::BinaryInputArchive archive(stream);
    Value value{};
    archive(value);
    return value;
}

} // namespace muster
