// What an engine must know to make a pipeline from a module. docs/reflection.md describes each field.
#pragma once

#include <muster/muster.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace muster::reflection {

struct Type {
    std::string scalar{};     ///< Such as "float32", "uint8", "bool", "address" or "struct".
    std::string structName{}; ///< Of a struct.
    uint32_t components = 1;  ///< Of a vector, or of a matrix's column.
    uint32_t columns = 1;
    std::vector<uint64_t> arrayLengths{}; ///< Outermost first; 0 for a runtime array.
};

/// Sizes and offsets are in bytes.
struct Member {
    std::string name{};
    Type type{};
    uint64_t offset = 0;         ///< In its struct.
    uint64_t absoluteOffset = 0; ///< In the block, by way of the first element of each array.
    uint64_t size = 0;           ///< A runtime array counts as empty.
    std::vector<uint64_t> arrayStrides{};
    uint32_t matrixStride = 0;
    bool isRowMajor = false;
    std::vector<Member> members{};
};

struct Image {
    std::string dimension{}; ///< "1D", "2D", "3D", "Cube", "Rect", "Buffer" or "SubpassData".
    std::string scalar{};    ///< Of the texels as the shader sees them.
    uint32_t format = 0;     ///< A VkFormat; 0 if the shader states none.
    bool isArrayed = false;
    bool isMultisampled = false;
    bool isDepth = false;
};

struct Resource {
    std::string name{};
    uint32_t set = 0;
    uint32_t binding = 0;
    uint32_t descriptorType = 0; ///< A VkDescriptorType. A shader can't tell a dynamic buffer from a plain one.
    uint64_t count = 1;          ///< 0 for a runtime array.
    bool isReadable = true;      ///< As declared, like `isWritable`.
    bool isWritable = false;
    bool isUsed = false; ///< Statically, by this entry point.
    std::optional<Image> image{};
    std::optional<uint32_t> inputAttachmentIndex{};
    std::optional<uint64_t> size{}; ///< Of a block.
    std::string typeName{};
    std::vector<Member> members{};
};

/// `offset` and `size` are as VkPushConstantRange wants them.
struct PushConstants {
    std::string name{};
    std::string typeName{};
    uint64_t offset = 0;
    uint64_t size = 0;
    bool isUsed = false;
    std::vector<Member> members{};
};

/// An input or output, or one member of a block of them. The type is that of one vertex or primitive.
struct Varying {
    std::string name{};
    Type type{};
    std::optional<uint32_t> location{}; ///< Nothing for a built-in.
    std::string builtIn{};              ///< As SPIR-V spells it, such as "Position".
    uint32_t locationCount = 0;
    uint32_t component = 0;
    uint32_t index = 0;  ///< For dual-source blending.
    uint32_t format = 0; ///< The VkFormat of one location; 0 for a struct or a boolean.
    bool isPerPatch = false;
    bool isUsed = false;
};

struct SpecializationConstant {
    std::string name{};
    uint32_t id = 0;
    std::string scalar{};
    uint32_t size = 0;        ///< As VkSpecializationMapEntry wants it.
    uint64_t defaultBits = 0; ///< Zero-extended.
};

struct Requirements {
    struct Need {
        std::string reason{};
        std::vector<std::string> anyOf{}; ///< Versions, extensions, features and properties.
    };
    uint32_t spirvMinor = 0;
    uint32_t vulkanMinor = 0;            ///< Of the first Vulkan 1.x that takes that SPIR-V.
    std::vector<std::string> features{}; ///< To enable with that version, as are `extensions`.
    std::vector<std::string> extensions{};
    std::vector<Need> vulkan{}; ///< Every way to meet each need.
    std::vector<std::string> capabilities{};
    std::vector<std::string> spirvExtensions{};
};

struct EntryPoint {
    std::string name{};
    Stage stage = Stage::Unknown;
    std::array<uint32_t, 3> workgroupSize{};                   ///< Zeros in a stage without workgroups.
    std::array<std::optional<uint32_t>, 3> workgroupSizeIds{}; ///< Of the specialization constants that give it.
    uint64_t sharedBytes = 0;
    std::vector<Resource> resources{}; ///< By set and binding.
    std::vector<PushConstants> pushConstants{};
    std::vector<Varying> inputs{}; ///< By location, and then the built-ins.
    std::vector<Varying> outputs{};
    std::vector<SpecializationConstant> specializationConstants{}; ///< The module's, by id.
    Requirements requirements{};
};

} // namespace muster::reflection

namespace muster {

struct Reflection {
    Status status = Status::Ok;
    std::vector<Diagnostic> diagnostics{}; ///< Why `status` isn't Ok.
    std::vector<reflection::EntryPoint> entryPoints{};
};

/// Describes a module from any compiler, after validating it. Specialization constants have their default values.
Reflection reflect(std::span<const uint32_t> spirv);

/// As `muster reflect` prints it.
std::string reflectionAsJson(const Reflection& reflection);

} // namespace muster
