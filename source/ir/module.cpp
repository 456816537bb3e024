#include "ir/module.hpp"

#include "support/os.hpp"

namespace muster {

// The first origins are all unknown, which lets an import keep a small number in that field.
Module::Module() : origins(8), insts(indexOf(Id::FirstInstruction)), internTable(256) {}

void Module::reserve(size_t instructionCount, size_t operandCount) {
    insts.reserve(insts.size() + instructionCount);
    pool.reserve(pool.size() + operandCount);
    os::preferLargePages(insts.data(), insts.capacity() * sizeof(Inst));
    os::preferLargePages(pool.data(), pool.capacity() * sizeof(Operand));
}

std::string Module::string(Id id, uint32_t i) const {
    std::string text;
    for (; i < count(id); ++i) {
        for (uint32_t shift = 0; shift < 32; shift += 8) {
            const auto character = static_cast<char>(literal(id, i) >> shift);
            if (character == 0) return text;
            text += character;
        }
    }
    return text;
}

void appendString(std::vector<Operand>& list, std::string_view text) {
    const size_t start = list.size();
    list.resize(start + text.size() / 4 + 1);
    for (size_t i = 0; i < text.size(); ++i)
        list[start + i / 4].word |= uint32_t{static_cast<unsigned char>(text[i])} << (i % 4 * 8);
}

std::span<const Operand> Module::operands(Id id) const {
    if (count(id) == 0) return {};
    const std::span list(pool.data() + (*this)[id].first, count(id));
    for (Operand& operand : list)
        if (operand.isId) operand.word = indexOf(resolve(static_cast<Id>(operand.word)));
    return list;
}

std::vector<Operand> Module::copyOperands(Id id) const {
    const auto list = operands(id);
    return {list.begin(), list.end()};
}

uint32_t Module::store(Operands list) {
    const auto start = static_cast<uint32_t>(pool.size());
    if (pool.size() + list.size() <= pool.capacity()) [[likely]] {
        for (const Operand operand : list) pool.emplace_back(operand);
        return start;
    }
    // The list may lie in the pool itself, so the old pool has to outlive the copy.
    std::vector<Operand> grown;
    grown.reserve(2 * (pool.size() + list.size()));
    grown.assign(pool.begin(), pool.end());
    grown.insert(grown.end(), list.begin(), list.end());
    pool.swap(grown);
    return start;
}

void Module::setOperands(Id id, Operands list) {
    noteChange(id);
    Inst& inst = (*this)[id];
    if (list.size() > inst.count) {
        inst.first = store(list);
    } else {
        for (size_t i = 0; i < list.size(); ++i) pool[inst.first + i] = list[i];
    }
    inst.count = static_cast<uint32_t>(list.size());
}

void Module::rewrite(Id id, Op op, Operands list) {
    noteChange(id);
    (*this)[id].op = op;
    setOperands(id, list);
}

Id Module::create(Op op, Id type, Operands list) {
    const uint32_t start = list.empty() ? static_cast<uint32_t>(pool.size()) : store(list);
    Inst& inst = insts.emplace_back();
    inst.op = op;
    inst.type = type;
    inst.first = start;
    inst.count = static_cast<uint32_t>(list.size());
    return static_cast<Id>(insts.size() - 1);
}

Id Module::clone(Id id) {
    Inst copy = (*this)[id];
    copy.first = store(operands(id));
    copy.parent = copy.next = copy.previous = copy.child = Id::None;
    insts.push_back(copy);
    return static_cast<Id>(insts.size() - 1);
}

uint32_t Module::contentHash(Id id) const {
    const auto mix = [](uint64_t hash, uint32_t word) { return (hash ^ word) * 0x9E3779B97F4A7C15ULL + (hash >> 29); };
    uint64_t hash = mix(mix(static_cast<uint64_t>(op(id)) << 32, indexOf(type(id))), indexOf((*this)[id].decorations));
    for (const Operand& operand : operands(id)) hash = mix(hash, operand.word);
    return static_cast<uint32_t>(mix(hash, 0) >> 32);
}

bool Module::sameContent(Id a, Id b) const {
    if (op(a) != op(b) || count(a) != count(b) || type(a) != type(b)) return false;
    const auto left = operands(a);
    return (*this)[a].decorations == (*this)[b].decorations &&
           std::equal(left.begin(), left.end(), operands(b).begin());
}

void Module::growInternTable() {
    std::vector<Id> old(internTable.size() * 4);
    old.swap(internTable);
    internCount = 0;
    for (const Id id : old)
        if (id != Id::None && isAlive(id)) internExisting(id);
}

Id Module::internExisting(Id id) {
    if (2 * internCount >= internTable.size()) growInternTable();
    const size_t mask = internTable.size() - 1;
    for (size_t at = contentHash(id) & mask;; at = (at + 1) & mask) {
        if (internTable[at] == Id::None) {
            ++internCount;
            return internTable[at] = id;
        }
        if (sameContent(internTable[at], id)) return internTable[at];
    }
}

Id Module::intern(Op op, Id type, Operands list, Id decorations) {
    const Id candidate = create(op, type, list);
    (*this)[candidate].decorations = decorations;
    const Id found = internExisting(candidate);
    if (found != candidate) {
        pool.resize(insts.back().first);
        insts.pop_back();
    } else if (grammar::of(op).hasResult) {
        append(Id::Globals, candidate);
    }
    return found;
}

void Module::detach(Id id) {
    noteChange(id);
    Inst& inst = (*this)[id];
    if (inst.parent == Id::None) return;
    Inst& container = (*this)[inst.parent];
    if (container.child == id)
        container.child = inst.next;
    else
        (*this)[inst.previous].next = inst.next;
    if (container.child != Id::None)
        (*this)[inst.next != Id::None ? inst.next : container.child].previous = inst.previous;
    inst.parent = Id::None;
}

void Module::append(Id container, Id id) {
    detach(id);
    Inst& inst = (*this)[id];
    inst.parent = container;
    inst.next = Id::None;
    if (first(container) == Id::None) {
        (*this)[container].child = inst.previous = id;
        return;
    }
    inst.previous = last(container);
    (*this)[inst.previous].next = id;
    (*this)[first(container)].previous = id;
}

void Module::prepend(Id container, Id id) {
    if (first(container) == Id::None)
        append(container, id);
    else if (first(container) != id)
        insertBefore(first(container), id);
}

void Module::insertBefore(Id position, Id id) {
    detach(id);
    Inst& inst = (*this)[id];
    Inst& successor = (*this)[position];
    assert(successor.parent != Id::None);
    inst.parent = successor.parent;
    inst.next = position;
    inst.previous = successor.previous;
    if (first(inst.parent) == position)
        (*this)[inst.parent].child = id;
    else
        (*this)[inst.previous].next = id;
    successor.previous = id;
}

void Module::insertAfter(Id position, Id id) {
    if (next(position) == Id::None)
        append(parent(position), id);
    else if (next(position) != id)
        insertBefore(next(position), id);
}

void Module::erase(Id id) {
    // At most three levels deep: function, block, instruction.
    while (first(id) != Id::None) erase(first(id));
    detach(id);
    (*this)[id].op = OpErased;
    (*this)[id].count = 0;
}

void Module::replace(Id id, Id value) {
    value = resolve(value);
    assert(value != id && value != Id::None);
    erase(id);
    (*this)[id].op = OpReplaced;
    (*this)[id].first = indexOf(value);
}

Id Module::followReplacements(Id id) const {
    Id value = id;
    while (op(value) == OpReplaced) value = static_cast<Id>((*this)[value].first);
    while (id != value) {
        uint32_t& link = insts[indexOf(id)].first;
        id = static_cast<Id>(link);
        link = indexOf(value);
    }
    return value;
}

} // namespace muster
