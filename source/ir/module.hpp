// The IR: SPIR-V in a few flat arrays. Every instruction has an `Id`, whether or not it has a result, and sits in a
// tree: a section holds functions, a function its parameters and then its blocks (labels), a block its instructions.
//
// Creating an instruction moves the arrays, so never keep an `Inst&` or a span of operands across that.
#pragma once

#include "ir/grammar.hpp"

#include <algorithm>
#include <cassert>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace muster {

/// The first ids are the module's sections, in the order in which they are written.
enum class Id : uint32_t {
    None,
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Strings,
    Sources,
    Processes,
    Globals, ///< In any order: the writer puts operands first.
    Functions,
    Trailer, ///< Non-semantic instructions that follow the functions.
    FirstInstruction,
};

constexpr uint32_t indexOf(Id id) { return static_cast<uint32_t>(id); }

/// What `erase` and `replace` leave behind.
constexpr Op OpErased = static_cast<Op>(0xFFFF);
constexpr Op OpReplaced = static_cast<Op>(0xFFFE);
/// In a chain of names: the source variable that a value was stored to. It serves diagnostics and is never written.
constexpr Op OpNameHint = static_cast<Op>(0xFFFD);

/// One word of an instruction. Converts from an `Id`, a number or an enumerant.
struct Operand {
    uint32_t word = 0;
    bool isId = false;

    Operand() = default;
    Operand(Id id) : word(indexOf(id)), isId(true) {}
    Operand(uint32_t literal) : word(literal) {}
    template <class Enum>
        requires std::is_enum_v<Enum>
    Operand(Enum value) : word(static_cast<uint32_t>(value)) {}

    bool operator==(const Operand&) const = default;
};

/// A view of operands, for the length of a call: a braced list, a vector or a span.
class Operands : public std::span<const Operand> {
public:
    Operands() = default;
    Operands(std::span<const Operand> view) : span(view) {}
    Operands(const std::vector<Operand>& list) : span(list) {}
    Operands(std::initializer_list<Operand> list) : span(list.begin(), list.size()) {}
};

/// Where an instruction stood in the input. The ids are of detached instructions that the reader took out of blocks.
struct Origin {
    Op op = OpNop; ///< As read: tells a return from the branch that replaced it.
    uint32_t input = 0;
    uint32_t wordOffset = 0;
    Id function = Id::None; ///< May be erased by now; it keeps its name.
    Id line = Id::None;     ///< OpLine.
    Id debugLine = Id::None;
    Id debugScope = Id::None;
};

struct Input {
    std::string path;
    bool keepsLines = true; ///< False if its lines are there for diagnostics alone.
};

struct Inst {
    Op op = OpNop;
    Id type = Id::None;
    uint32_t first = 0; ///< Into the operand pool. A label has its index in the latest `Cfg` here.
    uint32_t count = 0;
    Id parent = Id::None;
    Id next = Id::None;
    Id previous = Id::None; ///< A first child has its last sibling here.
    Id child = Id::None;
    Id decorations = Id::None; ///< An interned chain, so equal ids mean equal decorations. See decorations.hpp.
    Id names = Id::None;       ///< A chain of OpName, OpMemberName and OpNameHint, without their target.
    uint32_t origin = 0;       ///< Into `Module::origins`.
    Id inlinedAt = Id::None;   ///< The erased call that brought it here, which has its own origin and `inlinedAt`.
};

/// A dense side table. It grows on writing; what was never written reads as the default.
template <class T>
class IdMap {
public:
    explicit IdMap(size_t size = 0, const T& fallback = {}) : values(size, fallback), absent(fallback) {}

    T& operator[](Id id) {
        if (indexOf(id) >= values.size()) [[unlikely]]
            growFor(id);
        return values[indexOf(id)];
    }
    const T& get(Id id) const { return indexOf(id) < values.size() ? values[indexOf(id)] : absent; }

private:
    static_assert(!std::is_same_v<T, bool>, "use IdSet");
    [[gnu::noinline]] void growFor(Id id) { values.resize(indexOf(id) + values.size() / 2 + 1, absent); }

    std::vector<T> values;
    T absent;
};

class IdSet {
public:
    explicit IdSet(size_t size = 0) : members(size) {}
    /// True if `id` is new.
    bool insert(Id id) {
        uint8_t& member = members[id];
        const bool isNew = member == 0;
        member = 1;
        return isNew;
    }
    void erase(Id id) { members[id] = 0; }
    bool contains(Id id) const { return members.get(id) != 0; }

private:
    IdMap<uint8_t> members;
};

struct FlowGraph;

class Module {
public:
    Module();

    uint32_t version = 0x10000;
    uint32_t generator = 0;
    std::vector<Input> inputs;
    std::vector<Origin> origins; ///< Entry 0 means unknown.

    /// One more than the largest id.
    size_t size() const { return insts.size(); }
    void reserve(size_t instructionCount, size_t operandCount);

    Inst& operator[](Id id) { return insts[indexOf(id)]; }
    const Inst& operator[](Id id) const { return insts[indexOf(id)]; }
    Op op(Id id) const { return (*this)[id].op; }
    [[gnu::always_inline]] Id type(Id id) const { return resolve((*this)[id].type); }
    Id parent(Id id) const { return (*this)[id].parent; }
    const Origin& origin(Id id) const { return origins[(*this)[id].origin]; }
    bool isAlive(Id id) const { return op(id) != OpErased && op(id) != OpReplaced; }
    bool isGlobal(Id id) const { return parent(id) == Id::Globals; }

    // Operands are counted in words, after the result type and the result.
    uint32_t count(Id id) const { return (*this)[id].count; }
    bool isIdAt(Id id, uint32_t i) const { return slot(id, i).isId; }
    [[gnu::always_inline]] Id arg(Id id, uint32_t i) const { return resolve(static_cast<Id>(slot(id, i).word)); }
    template <class T = uint32_t>
    T literal(Id id, uint32_t i) const {
        return static_cast<T>(slot(id, i).word);
    }
    /// The string that starts at operand `i`. It takes `size() / 4 + 1` operands.
    std::string string(Id id, uint32_t i) const;
    /// With replaced ids resolved.
    std::span<const Operand> operands(Id id) const;
    std::vector<Operand> copyOperands(Id id) const;

    /// Calls `visit(Id)` for each id operand. The result type is not one.
    template <class Visit>
    void forEachArg(Id id, Visit&& visit) const {
        for (uint32_t i = 0; i < count(id); ++i)
            if (isIdAt(id, i)) visit(arg(id, i));
    }

    void setOperand(Id id, uint32_t i, Operand operand) {
        noteChange(id);
        pool[(*this)[id].first + i] = operand;
    }
    void setOperands(Id id, Operands list);
    /// Turns an instruction into another; its id, type, place and decorations stay.
    void rewrite(Id id, Op op, Operands list);

    /// A new instruction that is in no list yet.
    Id create(Op op, Id type = Id::None, Operands list = {});
    /// A detached copy, without children.
    Id clone(Id id);
    /// The one global with this content, which is added if it is new.
    Id intern(Op op, Id type, Operands list, Id decorations = Id::None);
    /// Enters an instruction in the table behind `intern`, or gives the equal one that is there already.
    Id internExisting(Id id);

    /// Each takes the instruction out of the list that it is in.
    void append(Id container, Id id);
    void prepend(Id container, Id id);
    void insertBefore(Id position, Id id);
    void insertAfter(Id position, Id id);
    void detach(Id id);
    /// Erases an instruction with everything in it. Nothing alive may go on using it.
    void erase(Id id);
    /// Makes every use of `id` a use of `value`, in constant time, and removes `id`.
    void replace(Id id, Id value);
    [[gnu::always_inline]] Id resolve(Id id) const {
        if (op(id) != OpReplaced) [[likely]]
            return id;
        return followReplacements(id);
    }

    Id first(Id container) const { return (*this)[container].child; }
    Id last(Id container) const { return (*this)[first(container)].previous; }
    Id next(Id id) const { return (*this)[id].next; }
    Id previous(Id id) const { return first(parent(id)) == id ? Id::None : (*this)[id].previous; }

    /// Siblings, for a range-based `for`. The loop may erase or move the current one and insert before it. It skips
    /// what is inserted right after the current one, and must leave the following one where it is.
    class Range {
    public:
        struct Iterator {
            const Module* module;
            Id current;
            Id following;
            Id operator*() const { return current; }
            void operator++() {
                current = following;
                following = module->next(current);
            }
            bool operator!=(Id end) const { return current != end; }
        };
        Range(const Module& module, Id from, Id until) : start{&module, from, module.next(from)}, stop(until) {}
        Iterator begin() const { return start; }
        Id end() const { return stop; }

    private:
        Iterator start;
        Id stop;
    };
    Range children(Id container) const { return {*this, first(container), Id::None}; }
    Range parameters(Id function) const { return {*this, first(function), entryBlock(function)}; }
    Range blocks(Id function) const { return {*this, entryBlock(function), Id::None}; }
    Range phis(Id block) const { return {*this, first(block), skip(first(block), OpPhi)}; }

    /// None for a function that is only declared.
    Id entryBlock(Id function) const { return skip(first(function), OpFunctionParameter); }
    Id terminator(Id block) const { return last(block); }
    /// A header's OpSelectionMerge or OpLoopMerge, or None.
    Id mergeInstruction(Id block) const {
        const Id candidate = previous(last(block));
        return op(candidate) == OpSelectionMerge || op(candidate) == OpLoopMerge ? candidate : Id::None;
    }
    /// The first sibling from `id` on that is not a `skipped`.
    Id skip(Id id, Op skipped) const {
        while (op(id) == skipped) id = next(id);
        return id;
    }

    /// Calls `visit(Id)` for each instruction in the function's blocks, with the freedoms of `Range`.
    template <class Visit>
    void forEachInstruction(Id function, Visit&& visit) const {
        for (const Id block : blocks(function))
            for (const Id inst : children(block)) visit(inst);
    }

    /// The same for any two instructions that `sameContent` takes as equal.
    uint32_t contentHash(Id id) const;
    /// Compares opcode, type, operands and decorations.
    bool sameContent(Id a, Id b) const;

private:
    friend class Cfg;
    friend struct FlowGraph;

    /// Labels, merge instructions and branches have consecutive opcodes.
    void noteChange(Id id) {
        if (op(id) >= OpLoopMerge && op(id) <= OpSwitch) graphedFunction = Id::None;
    }
    void numberLabel(Id label, uint32_t number) const { insts[indexOf(label)].first = number; }
    const Operand& slot(Id id, uint32_t i) const {
        assert(i < count(id));
        return pool[(*this)[id].first + i];
    }
    Id followReplacements(Id id) const;
    uint32_t store(Operands list);
    void growInternTable();

    // Mutable because reading shortens chains of replacements. So a module belongs to one thread at a time.
    mutable std::vector<Inst> insts;
    mutable std::vector<Operand> pool;
    std::vector<Id> internTable;
    size_t internCount = 0;
    mutable std::shared_ptr<const FlowGraph> latestGraph;
    mutable Id graphedFunction = Id::None; ///< The one that `latestGraph` shows, until any control flow changes.
};

/// Appends a literal string, packed into words.
void appendString(std::vector<Operand>& list, std::string_view text);

} // namespace muster
