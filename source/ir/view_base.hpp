// What all views are made of. views.hpp says how to use them.
#pragma once

#include "ir/facts.hpp"

#include <bit>
#include <cstddef>
#include <iterator>

namespace muster::view {

/// A run of an instruction's operands, as ids or as literals. It reads the module at each step.
template <class T>
class List {
public:
    List(const Module& source, Id instruction, uint32_t from, uint32_t size, uint32_t step = 1)
        : module(&source), inst(instruction), start(from), length(size), stride(step) {}

    uint32_t size() const { return length; }
    bool empty() const { return length == 0; }
    T operator[](uint32_t i) const { return read(*module, inst, start + i * stride); }
    T front() const { return (*this)[0]; }
    T back() const { return (*this)[length - 1]; }
    /// All but the first `skipped`.
    List from(uint32_t skipped) const { return {*module, inst, start + skipped * stride, length - skipped, stride}; }
    /// The same run as operands, for `typeAlong` or `Module::create`. Creating an instruction invalidates the span.
    std::span<const Operand> operands() const {
        assert(stride == 1);
        return module->operands(inst).subspan(start, length);
    }

    struct Iterator {
        using iterator_category = std::forward_iterator_tag;
        using value_type = T;
        using difference_type = std::ptrdiff_t;
        using pointer = void;
        using reference = T;

        const Module* module = nullptr;
        Id inst = Id::None;
        uint32_t at = 0;
        uint32_t stride = 1;

        T operator*() const { return read(*module, inst, at); }
        Iterator& operator++() {
            at += stride;
            return *this;
        }
        Iterator operator++(int) {
            const Iterator before = *this;
            ++*this;
            return before;
        }
        bool operator==(const Iterator& other) const { return at == other.at; }
    };
    Iterator begin() const { return {module, inst, start, stride}; }
    Iterator end() const { return {module, inst, start + length * stride, stride}; }

private:
    static T read(const Module& source, Id instruction, uint32_t at) {
        if constexpr (std::is_same_v<T, Id>)
            return source.arg(instruction, at);
        else
            return source.literal(instruction, at);
    }

    const Module* module;
    Id inst;
    uint32_t start;
    uint32_t length;
    uint32_t stride;
};
using IdList = List<Id>;
using LiteralList = List<uint32_t>;

/// The bits of one of SPIR-V's mask enums.
template <class Enum>
struct Mask {
    uint32_t bits = 0;
    /// True if any bit of `wanted` is set.
    bool has(Enum wanted) const { return (bits & static_cast<uint32_t>(wanted)) != 0; }
};

class Base {
public:
    Base(const Module& source, Id instruction) : id(instruction), module(&source) {}

    Op op() const { return module->op(id); }
    /// The type of the result.
    Id type() const { return module->type(id); }

    Id id;

protected:
    template <Op... Ops>
    bool isOneOf() const {
        const Op actual = op();
        return ((actual == Ops) || ...);
    }
    uint32_t count() const { return module->count(id); }
    [[gnu::always_inline]] Id arg(uint32_t at) const { return module->arg(id, at); }
    Id optionalArg(uint32_t at) const { return at < count() ? arg(at) : Id::None; }
    template <class T = uint32_t>
    T literal(uint32_t at) const {
        return module->literal<T>(id, at);
    }
    uint32_t optionalLiteral(uint32_t at) const { return at < count() ? literal(at) : 0; }
    /// From that operand to the last.
    IdList ids(uint32_t from) const { return {*module, id, from, count() - from}; }
    LiteralList literals(uint32_t from) const { return {*module, id, from, count() - from}; }

    const Module* module;
};

/// A view of the instructions with one of these opcodes.
template <Op... Ops>
struct Of : Base {
    using Base::Base;
    explicit operator bool() const { return isOneOf<Ops...>(); }
};

/// The optional mask of a load, a store or a copy. The parameters of its bits follow it, in the order of the bits.
class MemoryOperands : Base {
public:
    using Bit = spv::MemoryAccessMask;
    MemoryOperands(const Module& source, Id instruction, uint32_t position)
        : Base(source, instruction), maskAt(position) {}

    uint32_t bits() const { return optionalLiteral(maskAt); }
    bool has(Bit wanted) const { return Mask<Bit>{bits()}.has(wanted); }
    /// 0 if none is stated.
    uint32_t alignment() const { return has(Bit::Aligned) ? literal(maskAt + 1) : 0; }
    Id availableScope() const { return parameter(Bit::MakePointerAvailable); }
    Id visibleScope() const { return parameter(Bit::MakePointerVisible); }
    /// The position after the mask and its parameters.
    uint32_t end() const { return maskAt + 1 + parametersOf(bits()); }

private:
    static uint32_t parametersOf(uint32_t mask) {
        constexpr Bit plain = Bit::Volatile | Bit::Nontemporal | Bit::NonPrivatePointer;
        return static_cast<uint32_t>(std::popcount(mask & ~static_cast<uint32_t>(plain)));
    }
    Id parameter(Bit bit) const {
        return has(bit) ? arg(maskAt + 1 + parametersOf(bits() & (static_cast<uint32_t>(bit) - 1))) : Id::None;
    }

    uint32_t maskAt;
};

} // namespace muster::view
