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
    MUSTER_ASSUME_ONE_WORKGROUP = 1 << 9,
    MUSTER_CHECK_ALL = 1 << 10,          /* --check all: races and every other rule, besides the barrier proof */
    MUSTER_STRICT = 1 << 11,             /* It implies MUSTER_CHECK_ALL. */
    MUSTER_WARNINGS_AS_ERRORS = 1 << 12, /* -Werror, for the rules' warnings */
    MUSTER_LEGALIZE_HLSL = 1 << 13,
    MUSTER_FREEZE_SPEC_CONSTANTS = 1 << 14, /* spirv-opt's --freeze-spec-const */
    MUSTER_STRIP_NON_SEMANTIC = 1 << 15,    /* spirv-opt's --strip-nonsemantic */
    MUSTER_VALIDATE_LARGE_OUTPUT = 1 << 16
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
    const char* const* disabled_rules;
    const muster_spec_value* spec_defaults; /* New default values; the constants stay open. */
    size_t spec_default_count;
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

typedef struct muster_invocation {
    uint32_t workgroup[3];
    uint32_t local_id[3];
    uint32_t local_index;
} muster_invocation;

typedef struct muster_witness_input {
    const char* name; /* Such as "count" or "gl_SubgroupSize". */
    const char* value;
} muster_witness_input;

typedef struct muster_iteration {
    uint32_t invocation; /* Its position in the witness's `invocations`. */
    muster_location loop;
    uint32_t turn; /* The first is 1. */
} muster_iteration;

/* A run that muster has executed, and in which the fault shows. */
typedef struct muster_witness {
    const muster_invocation* invocations;
    size_t invocation_count;
    const char* element; /* Such as "tile[3].y"; "" if the fault isn't in memory. */
    const muster_witness_input* inputs;
    size_t input_count;
    const muster_iteration* iterations;
    size_t iteration_count;
} muster_witness;

typedef enum muster_barrier_place {
    MUSTER_BEFORE_STATEMENT, /* The statement that holds the location, or the loop or branch that starts there. */
    MUSTER_AFTER_STATEMENT,
    MUSTER_END_OF_LOOP_BODY /* Of the loop that starts at the location. */
} muster_barrier_place;

typedef enum muster_memory { MUSTER_MEMORY_SHARED, MUSTER_MEMORY_BUFFER, MUSTER_MEMORY_IMAGE } muster_memory;

/* A place where a new barrier would part two racing accesses. */
typedef struct muster_barrier_proposal {
    muster_location location;
    muster_barrier_place place;
    muster_memory memory;
} muster_barrier_proposal;

/* More about one diagnostic. These and the verdicts are listed by pointer, so that later versions can add fields. */
typedef struct muster_details {
    const muster_witness* witness;            /* Null if there is none. */
    const muster_barrier_proposal* proposals; /* The best first. One of them is enough. */
    size_t proposal_count;
} muster_details;

typedef enum muster_verdict_kind {
    MUSTER_VERDICT_PROVED, /* This and the next speak only of barriers. */
    MUSTER_VERDICT_PROVED_UNDER_ASSUMPTIONS,
    MUSTER_VERDICT_FINDINGS
} muster_verdict_kind;

typedef enum muster_shared_memory {
    MUSTER_SHARED_MEMORY_NOT_CHECKED, /* That takes MUSTER_CHECK_ALL. */
    MUSTER_SHARED_MEMORY_NONE,
    MUSTER_SHARED_MEMORY_PROVED, /* It is free of races. */
    MUSTER_SHARED_MEMORY_UNPROVED,
    MUSTER_SHARED_MEMORY_FINDINGS
} muster_shared_memory;

/* What the checks say of one entry point. */
typedef struct muster_verdict {
    const char* entry_point;
    uint32_t stage; /* A VkShaderStageFlagBits value. */
    muster_verdict_kind kind;
    uint32_t barriers; /* Instructions that need the whole workgroup, after inlining. */
    const char* const* assumptions;
    size_t assumption_count;
    muster_shared_memory shared_memory;
    const char* const* shared_memory_assumptions;
    size_t shared_memory_assumption_count;
    const muster_diagnostic* unproved; /* The pairs of accesses that leave shared memory unproved. */
    size_t unproved_count;
} muster_verdict;

typedef struct muster_module {
    const uint32_t* spirv;
    size_t word_count;
} muster_module;

typedef struct muster_result {
    muster_status status;
    const uint32_t* spirv;
    size_t word_count; /* 0 unless `status` is MUSTER_OK. */
    const muster_diagnostic* diagnostics;
    size_t diagnostic_count;
    const char* const* dependencies;
    size_t dependency_count;
    const muster_details* const* details; /* One for each diagnostic, in the same order. */
    const muster_verdict* const* verdicts;
    size_t verdict_count;
    const muster_module* modules; /* From muster_compile_pipeline, in place of `spirv`: one for each input. */
    size_t module_count;
} muster_result;

/* `options` may be null. These return null only when memory runs out. */
muster_result* muster_compile(const muster_source* inputs, size_t input_count, const muster_options* options);
muster_result* muster_check(const muster_source* input, const muster_options* options);
/* The same for the stages of one pipeline, as with --pipeline. */
muster_result* muster_compile_pipeline(const muster_source* inputs, size_t input_count, const muster_options* options);
muster_result* muster_check_pipeline(const muster_source* inputs, size_t input_count, const muster_options* options);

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
