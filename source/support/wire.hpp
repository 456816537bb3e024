// Packs plain data for another process of the same program. Numbers, enums, strings, vectors, optionals and
// aggregates of those need no code of their own, so a new field travels without further ado.
#pragma once

#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace muster::wire {
namespace detail {

struct AnyField {
    template <class T>
    operator T() const; // NOLINT(google-explicit-constructor)
};

template <class T, class... Fields>
constexpr size_t fieldCount() {
    if constexpr (requires { T{Fields{}..., AnyField{}}; })
        return fieldCount<T, Fields..., AnyField>();
    else
        return sizeof...(Fields);
}

template <class T, class Visit>
void visitFields(T& value, const Visit& visit) {
    constexpr size_t count = fieldCount<std::remove_const_t<T>>();
    static_assert(count >= 1 && count <= 14, "add a line below");
#define MUSTER_VISIT(n, ...)                                                                                           \
    if constexpr (count == (n)) {                                                                                      \
        auto& [__VA_ARGS__] = value;                                                                                   \
        visit(__VA_ARGS__);                                                                                            \
    }
    MUSTER_VISIT(1, a)
    MUSTER_VISIT(2, a, b)
    MUSTER_VISIT(3, a, b, c)
    MUSTER_VISIT(4, a, b, c, d)
    MUSTER_VISIT(5, a, b, c, d, e)
    MUSTER_VISIT(6, a, b, c, d, e, f)
    MUSTER_VISIT(7, a, b, c, d, e, f, g)
    MUSTER_VISIT(8, a, b, c, d, e, f, g, h)
    MUSTER_VISIT(9, a, b, c, d, e, f, g, h, i)
    MUSTER_VISIT(10, a, b, c, d, e, f, g, h, i, j)
    MUSTER_VISIT(11, a, b, c, d, e, f, g, h, i, j, k)
    MUSTER_VISIT(12, a, b, c, d, e, f, g, h, i, j, k, l)
    MUSTER_VISIT(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
    MUSTER_VISIT(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
#undef MUSTER_VISIT
}

template <class T>
constexpr bool isPlain = std::is_arithmetic_v<T> || std::is_enum_v<T>;

struct Writer {
    std::string bytes;
    void transfer(const void* data, size_t size) { bytes.append(static_cast<const char*>(data), size); }
    static void resize(const auto& /*sequence*/, size_t /*size*/) {}
    static void engage(const auto& /*optional*/) {}
};

struct Reader {
    std::string_view bytes;
    void require(size_t size) const {
        if (size > bytes.size()) throw std::runtime_error("a message between muster's processes is cut short");
    }
    void transfer(void* data, size_t size) {
        require(size);
        bytes.remove_prefix(bytes.copy(static_cast<char*>(data), size));
    }
    void resize(auto& sequence, size_t size) const {
        require(size);
        sequence.resize(size);
    }
    static void engage(auto& optional) { optional.emplace(); }
};

template <class Stream, class T>
void transfer(Stream& stream, T& value) {
    if constexpr (isPlain<T>) {
        stream.transfer(&value, sizeof value);
    } else if constexpr (requires { value.has_value(); }) {
        bool present = value.has_value();
        transfer(stream, present);
        if (!present) return;
        stream.engage(value);
        transfer(stream, *value); // NOLINT(bugprone-unchecked-optional-access)
    } else if constexpr (requires { value.capacity(); }) {
        size_t size = value.size();
        transfer(stream, size);
        stream.resize(value, size);
        if constexpr (isPlain<typename T::value_type>)
            stream.transfer(value.data(), size * sizeof value[0]);
        else
            for (auto& element : value) transfer(stream, element);
    } else if constexpr (requires { value.cbegin(); }) {
        for (auto& element : value) transfer(stream, element);
    } else {
        visitFields(value, [&](auto&... fields) { (transfer(stream, fields), ...); });
    }
}

} // namespace detail

template <class T>
std::string pack(const T& value) {
    detail::Writer writer;
    detail::transfer(writer, value);
    return std::move(writer.bytes);
}

template <class T>
T unpack(std::string_view bytes) {
    detail::Reader reader{bytes};
    T value{};
    detail::transfer(reader, value);
    return value;
}

} // namespace muster::wire
