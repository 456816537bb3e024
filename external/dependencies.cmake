# The shader and Vulkan libraries come from a Vulkan SDK or from tools/setup. The small general-purpose ones, which
# the SDK lacks, are fetched if they aren't installed.

include(FetchContent)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
list(APPEND CMAKE_PREFIX_PATH $ENV{VULKAN_SDK} "${PROJECT_SOURCE_DIR}/.deps")

macro(muster_find_or_fetch name repository tag)
    FetchContent_Declare(${name} GIT_REPOSITORY "https://github.com/${repository}.git" GIT_TAG ${tag} GIT_SHALLOW ON
                         SYSTEM FIND_PACKAGE_ARGS ${ARGN} CONFIG)
    FetchContent_MakeAvailable(${name})
endmacro()

find_package(Threads REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
find_package(SPIRV-Headers QUIET CONFIG)
if(NOT SPIRV-Headers_FOUND)
    message(STATUS "muster: no Vulkan SDK found; running tools/setup")
    execute_process(COMMAND "${Python3_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/tools/setup" COMMAND_ERROR_IS_FATAL ANY)
    find_package(SPIRV-Headers REQUIRED CONFIG)
endif()
find_package(SPIRV-Tools REQUIRED CONFIG)
find_package(SPIRV-Tools-opt REQUIRED CONFIG)
find_package(SPIRV-Tools-link REQUIRED CONFIG)
find_path(MUSTER_SPIRV_GRAMMAR_DIR spirv.core.grammar.json PATH_SUFFIXES spirv/unified1 REQUIRED)

# SPIRV-Tools names its target by how it was built.
add_library(muster_spirv_tools INTERFACE)
target_link_libraries(muster_spirv_tools INTERFACE $<IF:$<TARGET_EXISTS:SPIRV-Tools>,SPIRV-Tools,SPIRV-Tools-static>)

# A conda prefix's libraries need the C++ runtime that lies beside them, which may be newer than the compiler's.
find_library(MUSTER_CXX_RUNTIME libstdc++.so.6 PATHS "${SPIRV-Tools_DIR}/../.." NO_DEFAULT_PATH)
if(MUSTER_CXX_RUNTIME)
    link_libraries("${MUSTER_CXX_RUNTIME}")
endif()

if(MUSTER_WITH_GLSLANG)
    find_package(glslang REQUIRED CONFIG)
endif()
if(MUSTER_WITH_SLANG)
    find_package(Slang REQUIRED MODULE)
endif()
if(MUSTER_WITH_VULKAN)
    find_package(VulkanHeaders REQUIRED CONFIG)
    find_package(PNG REQUIRED)
endif()

muster_find_or_fetch(fmt fmtlib/fmt 12.2.0 10)
muster_find_or_fetch(CLI11 CLIUtils/CLI11 v2.7.2 2.4)
muster_find_or_fetch(nlohmann_json nlohmann/json v3.12.0 3.11)
muster_find_or_fetch(tomlplusplus marzer/tomlplusplus v3.3.0 3.3)

find_path(MUSTER_XXHASH_INCLUDE_DIR xxhash.h)
if(NOT MUSTER_XXHASH_INCLUDE_DIR)
    muster_find_or_fetch(xxhash Cyan4973/xxHash v0.8.3)
    set(MUSTER_XXHASH_INCLUDE_DIR "${xxhash_SOURCE_DIR}")
endif()

if(MUSTER_BUILD_TESTS)
    set(INSTALL_GTEST OFF)
    muster_find_or_fetch(GTest google/googletest v1.18.0 1.12)
endif()
