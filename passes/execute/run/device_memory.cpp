#include "passes/execute/run/device_memory.hpp"

#include "passes/execute/run/texels.hpp"

#include <algorithm>
#include <bit>

namespace muster::execute {
namespace {

constexpr size_t maxMadeUpBytes = 128 << 20;
constexpr size_t maxViews = 1 << 16;

bool holdsDescriptor(const Variable& variable, const Descriptor& descriptor) {
    return variable.declared.role == VariableRole::Descriptor && variable.declared.set == descriptor.set &&
           variable.declared.binding == descriptor.binding;
}

template <class Binding>
const Binding* findBinding(const std::vector<Binding>& bindings, const Variable& variable, uint32_t element) {
    const auto found = std::find_if(bindings.rbegin(), bindings.rend(), [&](const Binding& binding) {
        return holdsDescriptor(variable, binding.descriptor) && binding.descriptor.element == element;
    });
    return found != bindings.rend() ? &*found : nullptr;
}

template <class Binding>
uint64_t elementsIn(const std::vector<Binding>& bindings, const Variable& variable) {
    uint64_t count = 0;
    for (const Binding& binding : bindings)
        if (holdsDescriptor(variable, binding.descriptor))
            count = std::max(count, uint64_t{binding.descriptor.element} + 1);
    return count;
}

} // namespace

DeviceMemory::DeviceMemory(const Code& source, const Dispatch& bound)
    : code(source), dispatch(bound), pushConstants(bound.pushConstants.begin(), bound.pushConstants.end()) {
    constexpr size_t shadowPerByte = 16;
    constexpr size_t leastShadow = 32 << 20;
    shadowLimit = dispatch.makeUp ? maxMadeUpBytes : leastShadow;
    for (const std::span<std::byte> bytes : dispatch.memory) {
        Storage& storage = addStorage();
        storage.bytes = bytes;
        storage.cellBits = std::countr_zero(madeUpTexelBytes);
        storage.isWatched = dispatch.findsRaces && code.writesAddresses;
        if (code.usesAddresses) storage.cellBits = std::countr_zero(code.addressGrain);
        shadowLimit += shadowPerByte * bytes.size();
    }
    for (const Variable& variable : code.variables) {
        const uint64_t elements =
            std::max({elementsIn(dispatch.buffers, variable), elementsIn(dispatch.images, variable),
                      elementsIn(dispatch.samplers, variable)});
        elementCounts.push_back(dispatch.makeUp ? 0 : elements);
        for (const BufferBinding& buffer : dispatch.buffers)
            if (holdsDescriptor(variable, buffer.descriptor))
                watch(storages.at(buffer.memory), variable, std::min(variable.grain, code.addressGrain));
        for (const ImageBinding& image : dispatch.images)
            for (const ImageBinding::Level& level : image.levels)
                if (holdsDescriptor(variable, image.descriptor))
                    watch(storages.at(level.memory), variable, image.format.bytes);
    }
    views.emplace_back();
    for (uint32_t variable = 0; variable < code.variables.size(); ++variable) addView(variable, 0);
    for (uint32_t variable = 0; variable < code.variables.size(); ++variable) bind(views[variable + 1]);
}

Storage& DeviceMemory::addStorage() {
    Storage& storage = storages.emplace_back();
    storage.id = static_cast<uint32_t>(code.areas.size() + storages.size());
    storage.arena = &shadowArena;
    return storage;
}

void DeviceMemory::watch(Storage& storage, const Variable& variable, uint32_t grain) const {
    storage.isWatched |= dispatch.findsRaces && (variable.isWritten || code.writesAnywhere);
    storage.cellBits = std::min<uint32_t>(storage.cellBits, std::countr_zero(grain));
}

View& DeviceMemory::addView(uint32_t variable, uint32_t element) {
    if (views.size() >= maxViews + code.variables.size()) throw Halt{Ending::OutOfMemory};
    View view{.number = static_cast<uint32_t>(views.size()), .variable = variable, .element = element};
    if (variable != none) view.memory = code.variables[variable].memory;
    view.space = view.memory == MemoryKind::Buffer  ? Space::Buffer
                 : view.memory == MemoryKind::Image ? Space::Image
                                                    : Space::Shared;
    return views.emplace_back(view);
}

void DeviceMemory::bind(View& view) {
    const Variable& variable = code.variables[view.variable];
    view.area = variable.area;
    view.sampler = findBinding(dispatch.samplers, variable, view.element);
    const BufferBinding* buffer = findBinding(dispatch.buffers, variable, view.element);
    const ImageBinding* image = findBinding(dispatch.images, variable, view.element);
    if (variable.area != none) {
        view.size = variable.size;
    } else if (view.memory == MemoryKind::Buffer && buffer != nullptr) {
        bindBytes(view, buffer->memory, buffer->offset, buffer->size);
    } else if (view.memory == MemoryKind::Image && image != nullptr && !image->levels.empty()) {
        bindImage(view, *image);
    } else if (view.memory == MemoryKind::PushConstant && !pushConstants.empty()) {
        view.storage = &addStorage();
        view.storage->bytes = pushConstants;
        view.size = pushConstants.size();
    } else if (dispatch.makeUp) {
        makeUp(view);
    }
}

void DeviceMemory::bindBytes(View& view, uint32_t memory, uint64_t offset, uint64_t size) {
    view.storage = &storages.at(memory);
    view.base = std::min<uint64_t>(offset, view.storage->bytes.size());
    view.size = std::min<uint64_t>(size, view.storage->bytes.size() - view.base);
}

void DeviceMemory::bindImage(View& view, const ImageBinding& image) {
    view.secondLevel = static_cast<uint32_t>(views.size());
    for (uint32_t number = 0; number < image.levels.size(); ++number) {
        const ImageBinding::Level& level = image.levels[number];
        View& ofLevel = number == 0 ? view : addView(view.variable, view.element);
        ofLevel.image = &image;
        ofLevel.level = number;
        bindBytes(ofLevel, level.memory, level.offset,
                  uint64_t{level.size[0]} * level.size[1] * level.size[2] * image.samples * image.format.bytes);
    }
}

/// Variables with one binding and one kind of descriptor get one storage.
void DeviceMemory::makeUp(View& view) {
    const auto keyOf = [&](const Variable& variable) {
        const InterfaceVariable& declared = variable.declared;
        if (!declared.descriptor || !declared.binding)
            return std::array{none, indexOf(declared.variable), none, view.element};
        return std::array{declared.set, *declared.binding, static_cast<uint32_t>(*declared.descriptor), view.element};
    };
    const auto key = keyOf(code.variables[view.variable]);
    Storage*& storage = madeUp[key];
    if (storage == nullptr) {
        storage = &addStorage();
        storage->isMadeUp = true;
        storage->arena = &madeUpArena;
        storage->cellBits = std::countr_zero(madeUpTexelBytes);
        for (const Variable& variable : code.variables)
            if (keyOf(variable) == key)
                watch(*storage, variable,
                      view.memory == MemoryKind::Image ? madeUpTexelBytes
                                                       : std::min(variable.grain, code.addressGrain));
    }
    view.storage = storage;
    view.size = UINT64_MAX;
}

const View& DeviceMemory::elementOf(const View& descriptors, uint32_t element) {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): every view lives as long as the memory.
    if (element == 0 || descriptors.variable == none) return descriptors;
    const uint64_t key = uint64_t{descriptors.variable} << 32 | element;
    if (!elementViews.contains(key)) {
        View& added = addView(descriptors.variable, element);
        elementViews[key] = added.number;
        bind(added);
    }
    return views[elementViews[key]];
}

const View& DeviceMemory::viewOfAddress(uint64_t address) {
    const uint64_t region = address >> offsetBits;
    if (const auto known = addressViews.find(region); known != addressViews.end()) return views[known->second];
    const bool isBound = region >= 1 && region <= dispatch.memory.size();
    if (!isBound && !dispatch.makeUp) return views[0];
    View& added = addView(none, static_cast<uint32_t>(region - 1));
    addressViews[region] = added.number;
    if (isBound) {
        bindBytes(added, added.element, 0, UINT64_MAX);
        return added;
    }
    added.size = UINT64_MAX;
    added.storage = &addStorage();
    added.storage->isMadeUp = true;
    added.storage->arena = &madeUpArena;
    added.storage->cellBits = std::countr_zero(code.addressGrain);
    // A small number is an input that wasn't seen to be an address. Whether two of those overlap isn't known.
    added.storage->isWatched = dispatch.findsRaces && code.writesAddresses && region != 0;
    return added;
}

uint64_t DeviceMemory::addressAt(const Storage& storage, uint64_t offset) {
    // They are odd, so that the sum of two, of which one is really an offset, is no third one.
    const uint64_t region = 2 * (dispatch.memory.size() + addresses.size()) + 1;
    return addresses.try_emplace({storage.id, offset}, region << offsetBits).first->second;
}

void DeviceMemory::makeRoom() {
    if (madeUpArena.bytesInUse() > maxMadeUpBytes / 2) throw Halt{Ending::OutOfMemory};
    for (Storage& storage : storages) storage.dropOverwrittenReads(code.laneBits);
    // With less room than this, the next search would come too soon to be worth its time.
    constexpr size_t leastRoom = 4 << 20;
    if (bytesInUse() + leastRoom <= shadowLimit) return;
    isShadowPartial = true;
    for (Storage& storage : storages)
        if (!storage.isMadeUp) storage.forgetShadow();
    shadowArena.reset();
    bookkeepingBytes = 0;
}

} // namespace muster::execute
