/* Reflection for C. Each field is that of reflect.hpp with the same name. No string is null. */
#ifndef MUSTER_REFLECT_H
#define MUSTER_REFLECT_H

#include <muster/muster.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In place of a location, an id or an index that there is none of. */
#define MUSTER_NONE UINT32_MAX

typedef struct muster_type {
    const char* scalar; /* Such as "float32", "uint8", "bool", "address" or "struct". */
    const char* struct_name;
    uint32_t components;
    uint32_t columns;
    const uint64_t* array_lengths; /* Outermost first; 0 for a runtime array. */
    size_t array_depth;
} muster_type;

typedef struct muster_member {
    const char* name;
    muster_type type;
    uint64_t offset;
    uint64_t absolute_offset;
    uint64_t size;
    const uint64_t* array_strides; /* As many as `type.array_depth`. */
    uint32_t matrix_stride;
    int is_row_major;
    const struct muster_member* members;
    size_t member_count;
} muster_member;

typedef struct muster_image {
    const char* dimension; /* "" if the resource is no image. */
    const char* scalar;
    uint32_t format; /* A VkFormat. */
    int is_arrayed;
    int is_multisampled;
    int is_depth;
} muster_image;

typedef struct muster_resource {
    const char* name;
    uint32_t set;
    uint32_t binding;
    uint32_t descriptor_type; /* A VkDescriptorType. */
    uint64_t count;           /* 0 for a runtime array. */
    int is_readable;
    int is_writable;
    int is_used;
    muster_image image;
    uint32_t input_attachment_index;
    uint64_t size; /* 0 unless it is a block. */
    const char* type_name;
    const muster_member* members;
    size_t member_count;
} muster_resource;

typedef struct muster_push_constants {
    const char* name;
    const char* type_name;
    uint64_t offset;
    uint64_t size;
    int is_used;
    const muster_member* members;
    size_t member_count;
} muster_push_constants;

typedef struct muster_varying {
    const char* name;
    muster_type type;
    uint32_t location;
    const char* built_in;
    uint32_t location_count;
    uint32_t component;
    uint32_t index;
    uint32_t format; /* A VkFormat. */
    int is_per_patch;
    int is_used;
} muster_varying;

typedef struct muster_specialization_constant {
    const char* name;
    uint32_t id;
    const char* scalar;
    uint32_t size;
    uint64_t default_bits;
} muster_specialization_constant;

/* The lists end with a null pointer. */
typedef struct muster_requirements {
    uint32_t spirv_minor;
    uint32_t vulkan_minor;
    const char* const* features;
    const char* const* extensions;
    const char* const* capabilities;
    const char* const* spirv_extensions;
} muster_requirements;

typedef struct muster_reflected_entry_point {
    const char* name;
    uint32_t stage; /* A VkShaderStageFlagBits value. */
    uint32_t workgroup_size[3];
    uint32_t workgroup_size_ids[3];
    uint64_t shared_bytes;
    const muster_resource* resources;
    size_t resource_count;
    const muster_push_constants* push_constants;
    size_t push_constants_count;
    const muster_varying* inputs;
    size_t input_count;
    const muster_varying* outputs;
    size_t output_count;
    const muster_specialization_constant* specialization_constants;
    size_t specialization_constant_count;
    muster_requirements requirements;
} muster_reflected_entry_point;

typedef struct muster_reflection {
    muster_status status;
    const char* error; /* Why `status` isn't MUSTER_OK. */
    const muster_reflected_entry_point* entry_points;
    size_t entry_point_count;
    const char* json; /* All of it, as `muster reflect` prints it. */
} muster_reflection;

/* Returns null only when memory runs out. */
muster_reflection* muster_reflect(const uint32_t* spirv, size_t word_count);

/* Frees it and all that it points to. Null is fine. */
void muster_free_reflection(muster_reflection* reflection);

#ifdef __cplusplus
}
#endif
#endif
