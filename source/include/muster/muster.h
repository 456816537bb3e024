/* The C API, over muster.hpp. Every function is safe to call from several threads; none prints or exits. */
#ifndef MUSTER_H
#define MUSTER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The values are the command's exit codes. */
typedef enum muster_status { MUSTER_OK, MUSTER_FINDINGS, MUSTER_BAD_INPUT, MUSTER_INTERNAL_ERROR } muster_status;

typedef enum muster_language {
    MUSTER_LANGUAGE_BY_EXTENSION,
    MUSTER_LANGUAGE_SLANG,
    MUSTER_LANGUAGE_HLSL,
    MUSTER_LANGUAGE_GLSL,
    MUSTER_LANGUAGE_SPIRV,
    MUSTER_LANGUAGE_SPIRV_ASSEMBLY
} muster_language;

typedef enum muster_level { MUSTER_LEVEL_DEFAULT, MUSTER_LEVEL_O0, MUSTER_LEVEL_O1, MUSTER_LEVEL_O2 } muster_level;

/* Each is the command's flag of the same name. */
typedef enum muster_switch {
    MUSTER_LIBRARY = 1 << 0,
    MUSTER_NO_CHECK = 1 << 1,
    MUSTER_NO_VALIDATE = 1 << 2,
    MUSTER_DEBUG_INFO = 1 << 3, /* -g */
    MUSTER_STRIP = 1 << 4,
    MUSTER_PRESERVE_BINDINGS = 1 << 5,
    MUSTER_PRESERVE_INTERFACE = 1 << 6,
    MUSTER_PRESERVE_SPEC_CONSTANTS = 1 << 7,
    MUSTER_INSTRUMENT = 1 << 8,
    MUSTER_ASSUME_ONE_WORKGROUP = 1 << 9
} muster_switch;

typedef enum muster_severity { MUSTER_NOTE, MUSTER_WARNING, MUSTER_ERROR } muster_severity;

typedef struct muster_source {
    const char* path;     /* UTF-8. Read from disk if `contents` is null. */
    const void* contents; /* Text, or a SPIR-V module. */
    size_t size;          /* Of `contents`, in bytes. */
    muster_language language;
    uint32_t stage; /* A VkShaderStageFlagBits value, or 0. */
    const char* entry;
} muster_source;

typedef struct muster_spec_value {
    uint32_t id;
    const char* value; /* Read as the constant's type: "true", "-3", "0.5". */
} muster_spec_value;

typedef struct muster_binding_point {
    uint32_t set;
    uint32_t binding;
} muster_binding_point;

/* Returns the text of the file at `path` and sets `*size`, or returns null to let muster look on disk.
   The text is copied before the next call. */
typedef const char* (*muster_include_callback)(void* user_data, const char* path, size_t* size);

/* Zero is the default of every field but the first. Lists of strings end with a null pointer. */
typedef struct muster_options {
    size_t struct_size; /* sizeof(muster_options), so that later versions can add fields. */
    muster_level level;
    uint32_t switches; /* Of muster_switch. */
    const char* target_env;
    const char* const* defines; /* "NAME" or "NAME=VALUE" */
    const char* const* include_directories;
    const char* const* front_end_flags;
    muster_include_callback include;
    void* include_user_data;
    const muster_source* libraries;
    size_t library_count;
    const muster_spec_value* frozen_spec_values;
    size_t frozen_spec_value_count;
    uint64_t max_instructions;
    const muster_binding_point* report_binding;   /* For MUSTER_INSTRUMENT; null picks a free one. */
    const char* const* accepted_findings;         /* Fingerprints. Those findings come back as notes. */
    const muster_spec_value* assumed_spec_values; /* For the check alone; the code doesn't change. */
    size_t assumed_spec_value_count;
    size_t assumed_subgroup_size;
} muster_options;

/* In a result, no string is null. */
typedef struct muster_location {
    const char* file;
    uint32_t line; /* 0 if unknown, as are `column` and `word_offset`. */
    uint32_t column;
    const char* function;
    uint32_t word_offset;
} muster_location;

typedef struct muster_note {
    muster_location location;
    const char* message;
} muster_note;

typedef struct muster_diagnostic {
    const char* rule;
    muster_severity severity;
    muster_location location;
    const char* message;
    const muster_note* notes;
    size_t note_count;
    const char* fix;
    const char* fingerprint; /* Identifies a finding's cause across edits; "" for a refusal. */
} muster_diagnostic;

typedef struct muster_result {
    muster_status status;
    const uint32_t* spirv;
    size_t word_count; /* 0 unless `status` is MUSTER_OK. */
    const muster_diagnostic* diagnostics;
    size_t diagnostic_count;
    const char* const* dependencies;
    size_t dependency_count;
} muster_result;

/* `options` may be null. These return null only when memory runs out. */
muster_result* muster_compile(const muster_source* inputs, size_t input_count, const muster_options* options);
muster_result* muster_check(const muster_source* input, const muster_options* options);

/* Frees a result and all that it points to. Null is fine. */
void muster_free_result(muster_result* result);

/* One check in an instrumented module. */
typedef struct muster_site {
    const char* condition; /* Such as "index-in-range". */
    muster_severity severity;
    muster_location location;
    const char* subject;            /* The array, variable or constant concerned, or "". */
    const muster_location* callers; /* The innermost calls that lead there. */
    size_t caller_count;
} muster_site;

/* Bind a storage buffer of `report_bytes` at `report`, and fill it with zeros before each dispatch or draw. */
typedef struct muster_instrumentation {
    muster_binding_point report;
    uint32_t report_bytes; /* 0 if nothing needed a check; the module then has no such binding. */
    const muster_site* sites;
    size_t site_count;
} muster_instrumentation;

/* The table of sites travels inside the module. Null if there is none, or it is damaged. Of a newer muster's table
   it gives the buffer to bind, but no sites. */
muster_instrumentation* muster_read_instrumentation(const uint32_t* spirv, size_t word_count);
void muster_free_instrumentation(muster_instrumentation* instrumentation);

/* A diagnostic for each site that failed; MUSTER_FINDINGS if one is an error. It reads 8 words for each site. */
muster_result* muster_decode_report(const muster_instrumentation* instrumentation, const uint32_t* report,
                                    size_t word_count);

#ifdef __cplusplus
}
#endif
#endif
