#include <muster/reflect.h>
#include <muster/reflect.hpp>

#include <memory>
#include <new>
#include <string>
#include <utility>
#include <vector>

namespace muster::reflection {
namespace {

/// The C structs, with the C++ reflection that their strings point into.
class OwnedReflection : public muster_reflection {
public:
    explicit OwnedReflection(Reflection given)
        : muster_reflection{}, owned(std::move(given)), text(reflectionAsJson(owned)) {
        status = static_cast<muster_status>(owned.status);
        error = owned.diagnostics.empty() ? "" : owned.diagnostics.front().message.c_str();
        entry_points = viewsOf<muster_reflected_entry_point>(owned.entryPoints);
        entry_point_count = owned.entryPoints.size();
        json = text.c_str();
    }

private:
    /// The array has one more element, of zeros, which ends a list of strings.
    template <class View, class Item>
    const View* viewsOf(const std::vector<Item>& items) {
        const auto views = std::make_shared<std::vector<View>>();
        for (const Item& item : items) views->push_back(viewOf(item));
        views->emplace_back();
        arrays.push_back(views);
        return views->data();
    }

    static const char* viewOf(const std::string& name) { return name.c_str(); }

    static muster_type viewOf(const Type& type) {
        return {type.scalar.c_str(), type.structName.c_str(),  type.components,
                type.columns,        type.arrayLengths.data(), type.arrayLengths.size()};
    }

    muster_member viewOf(const Member& member) {
        return {member.name.c_str(),
                viewOf(member.type),
                member.offset,
                member.absoluteOffset,
                member.size,
                member.arrayStrides.data(),
                member.matrixStride,
                int{member.isRowMajor},
                viewsOf<muster_member>(member.members),
                member.members.size()};
    }

    static muster_image viewOf(const Image& image) {
        return {image.dimension.c_str(), image.scalar.c_str(),      image.format,
                int{image.isArrayed},    int{image.isMultisampled}, int{image.isDepth}};
    }

    muster_resource viewOf(const Resource& each) {
        return {each.name.c_str(),
                each.set,
                each.binding,
                each.descriptorType,
                each.count,
                int{each.isReadable},
                int{each.isWritable},
                int{each.isUsed},
                each.image ? viewOf(*each.image) : muster_image{.dimension = "", .scalar = ""},
                each.inputAttachmentIndex.value_or(MUSTER_NONE),
                each.size.value_or(0),
                each.typeName.c_str(),
                viewsOf<muster_member>(each.members),
                each.members.size()};
    }

    muster_push_constants viewOf(const PushConstants& range) {
        return {range.name.c_str(),  range.typeName.c_str(), range.offset,
                range.size,          int{range.isUsed},      viewsOf<muster_member>(range.members),
                range.members.size()};
    }

    static muster_varying viewOf(const Varying& each) {
        return {each.name.c_str(),    viewOf(each.type),  each.location.value_or(MUSTER_NONE),
                each.builtIn.c_str(), each.locationCount, each.component,
                each.index,           each.format,        int{each.isPerPatch},
                int{each.isUsed}};
    }

    static muster_specialization_constant viewOf(const SpecializationConstant& constant) {
        return {constant.name.c_str(), constant.id, constant.scalar.c_str(), constant.size, constant.defaultBits};
    }

    muster_requirements viewOf(const Requirements& needs) {
        return {needs.spirvMinor,
                needs.vulkanMinor,
                viewsOf<const char*>(needs.features),
                viewsOf<const char*>(needs.extensions),
                viewsOf<const char*>(needs.capabilities),
                viewsOf<const char*>(needs.spirvExtensions)};
    }

    muster_reflected_entry_point viewOf(const EntryPoint& entry) {
        const auto& size = entry.workgroupSize;
        const auto idAt = [&](size_t axis) { return entry.workgroupSizeIds[axis].value_or(MUSTER_NONE); };
        return {entry.name.c_str(),
                static_cast<uint32_t>(entry.stage),
                {size[0], size[1], size[2]},
                {idAt(0), idAt(1), idAt(2)},
                entry.sharedBytes,
                viewsOf<muster_resource>(entry.resources),
                entry.resources.size(),
                viewsOf<muster_push_constants>(entry.pushConstants),
                entry.pushConstants.size(),
                viewsOf<muster_varying>(entry.inputs),
                entry.inputs.size(),
                viewsOf<muster_varying>(entry.outputs),
                entry.outputs.size(),
                viewsOf<muster_specialization_constant>(entry.specializationConstants),
                entry.specializationConstants.size(),
                viewOf(entry.requirements)};
    }

    Reflection owned;
    std::string text;
    std::vector<std::shared_ptr<void>> arrays;
};

} // namespace
} // namespace muster::reflection

// NOLINTBEGIN(readability-identifier-naming)
muster_reflection* muster_reflect(const uint32_t* spirv, size_t word_count) try {
    return new muster::reflection::OwnedReflection(muster::reflect({spirv, spirv ? word_count : 0}));
} catch (const std::bad_alloc&) {
    return nullptr;
}

void muster_free_reflection(muster_reflection* reflection) {
    delete static_cast<muster::reflection::OwnedReflection*>(reflection);
}
// NOLINTEND(readability-identifier-naming)
