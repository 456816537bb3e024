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
if(NOT SPIRV-Headers_FOUND AND WIN32)
    message(FATAL_ERROR "muster: install the Vulkan SDK, so that VULKAN_SDK is set")
elseif(NOT SPIRV-Headers_FOUND)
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
if(MUSTER_WITH_VULKAN OR MUSTER_WITH_LAYER)
    find_package(VulkanHeaders REQUIRED CONFIG)
endif()
if(MUSTER_WITH_VULKAN)
    # Each shared library slows every start of the command, and only its test runner uses these two.
    if(NOT WIN32)
        find_library(PNG_LIBRARY NAMES libpng.a png NAMES_PER_DIR)
        find_library(ZLIB_LIBRARY NAMES libz.a z NAMES_PER_DIR)
    endif()
    find_package(PNG REQUIRED)
    get_target_property(vulkanIncludes Vulkan::Headers INTERFACE_INCLUDE_DIRECTORIES)
    set(registryFolder "${vulkanIncludes}/../share/vulkan/registry")
endif()
# Reflection names Vulkan's features and formats, even where nothing runs on a device.
find_file(MUSTER_VULKAN_REGISTRY vk.xml HINTS ${registryFolder} PATH_SUFFIXES share/vulkan/registry REQUIRED)

muster_find_or_fetch(fmt fmtlib/fmt 12.2.0 10)
muster_find_or_fetch(nlohmann_json nlohmann/json v3.12.0 3.11)
muster_find_or_fetch(tomlplusplus marzer/tomlplusplus v3.3.0 3.3)

# muster_find_or_fetch_headers(VARIABLE HEADER REPOSITORY TAG FOLDER): for a library that is all headers. FOLDER is
# where its repository keeps them.
function(muster_find_or_fetch_headers variable header repository tag folder)
    find_path(${variable} ${header})
    if(NOT ${variable})
        cmake_path(GET repository FILENAME name)
        string(TOLOWER "${name}" name)
        FetchContent_Declare(${name} GIT_REPOSITORY "https://github.com/${repository}.git" GIT_TAG ${tag} GIT_SHALLOW ON
                             SOURCE_SUBDIR no-build)
        FetchContent_MakeAvailable(${name})
        set(${variable} "${${name}_SOURCE_DIR}/${folder}" PARENT_SCOPE)
    endif()
endfunction()

muster_find_or_fetch_headers(MUSTER_XXHASH_INCLUDE_DIR xxhash.h Cyan4973/xxHash v0.8.3 .)
muster_find_or_fetch_headers(MUSTER_CEREAL_INCLUDE_DIR cereal/cereal.hpp USCiLab/cereal v1.3.2 include)
muster_find_or_fetch_headers(MUSTER_PFR_INCLUDE_DIR boost/pfr.hpp boostorg/pfr boost-1.91.0 include)
muster_find_or_fetch_headers(MUSTER_UTFCPP_INCLUDE_DIR utf8.h nemtrif/utfcpp v4.0.9 source)
foreach(name cereal pfr utfcpp)
    string(TOUPPER "MUSTER_${name}_INCLUDE_DIR" folder)
    add_library(muster_${name} INTERFACE)
    target_include_directories(muster_${name} SYSTEM INTERFACE "${${folder}}")
endforeach()

add_library(muster_libuv INTERFACE)
find_path(MUSTER_LIBUV_INCLUDE_DIR uv.h)
find_library(MUSTER_LIBUV_LIBRARY uv)
if(MUSTER_LIBUV_INCLUDE_DIR AND MUSTER_LIBUV_LIBRARY)
    target_include_directories(muster_libuv SYSTEM INTERFACE "${MUSTER_LIBUV_INCLUDE_DIR}")
    target_link_libraries(muster_libuv INTERFACE "${MUSTER_LIBUV_LIBRARY}")
else()
    set(LIBUV_BUILD_SHARED OFF)
    muster_find_or_fetch(libuv libuv/libuv v1.52.1)
    target_link_libraries(muster_libuv INTERFACE $<IF:$<TARGET_EXISTS:uv_a>,uv_a,libuv::uv_a>)
endif()

if(MUSTER_BUILD_TESTS)
    set(INSTALL_GTEST OFF)
    muster_find_or_fetch(GTest google/googletest v1.18.0 1.12)
endif()
