# How muster's own targets are declared. Each takes every .cpp file in and below its folder.

# NAME_posix.cpp and NAME_windows.cpp are each for one platform.
if(WIN32)
    set(MUSTER_PLATFORM windows)
    set(MUSTER_OTHER_PLATFORM posix)
else()
    set(MUSTER_PLATFORM posix)
    set(MUSTER_OTHER_PLATFORM windows)
endif()

function(muster_add_folder folder)
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt")
        add_subdirectory(${folder})
    endif()
endfunction()

function(muster_add_folders_in parent)
    file(GLOB lists CONFIGURE_DEPENDS "${parent}/*/CMakeLists.txt")
    foreach(list IN LISTS lists)
        cmake_path(GET list PARENT_PATH folder)
        add_subdirectory("${folder}")
    endforeach()
endfunction()

# Include roots and warnings.
function(muster_configure_target target)
    set(root "${muster_SOURCE_DIR}")
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${root}/source/include>"
                               PRIVATE "${root}/source" "${root}")
    target_compile_features(${target} PUBLIC cxx_std_20)
    if(NOT MSVC)
        target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                               -fno-semantic-interposition)
    endif()
    if(WIN32)
        target_compile_definitions(${target} PRIVATE NOMINMAX WIN32_LEAN_AND_MEAN _CRT_SECURE_NO_WARNINGS _CRT_NONSTDC_NO_WARNINGS)
        target_compile_options(${target} PRIVATE "$<IF:$<BOOL:${MSVC}>,/utf-8;/bigobj,-Wa$<COMMA>-mbig-obj>")
    endif()
    # GCC 12 reports these inside libstdc++'s own string and vector code when it optimizes.
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
        target_compile_options(${target} PRIVATE -Wno-restrict -Wno-maybe-uninitialized)
    endif()
    # Newer Clangs report one inside libstdc++ 12's std::stable_sort.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
    set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR "${MUSTER_WERROR}")
endfunction()

function(muster_populate_target target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER" "PUBLIC;PRIVATE;SOURCES;EXCLUDE")
    cmake_path(APPEND CMAKE_CURRENT_SOURCE_DIR ${arg_FOLDER} *.cpp OUTPUT_VARIABLE everySource)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${everySource}")
    foreach(pattern IN LISTS arg_EXCLUDE ITEMS "_${MUSTER_OTHER_PLATFORM}\\.cpp$")
        list(FILTER sources EXCLUDE REGEX "${pattern}")
    endforeach()
    target_sources(${target} PRIVATE ${sources} ${arg_SOURCES})
    # The system's headers define macros that must not reach other files.
    list(APPEND sources ${arg_SOURCES})
    list(FILTER sources INCLUDE REGEX "_${MUSTER_PLATFORM}\\.cpp$")
    set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE} fmt::fmt)
    muster_configure_target(${target})
endfunction()

# muster_library(NAME [FOLDER subfolder] [PUBLIC libraries...] [PRIVATE libraries...] [SOURCES generated...]
#                [EXCLUDE regexes...])
function(muster_library name)
    add_library(${name} STATIC)
    muster_populate_target(${name} ${ARGN})
endfunction()

# muster_module(NAME ...), with the same arguments: a library in lib/muster that is loaded at run time.
function(muster_module name)
    add_library(${name} MODULE)
    muster_populate_target(${name} ${ARGN})
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${muster_BINARY_DIR}/lib/muster>")
    if(WIN32)
        set_target_properties(${name} PROPERTIES PREFIX "")
    endif()
endfunction()

# muster_guest_module(NAME [SOURCES files...] [PRIVATE header-only libraries...]): a module that lives in someone else's
# process. It brings its own C++ runtime and its own copy of the support code, and so needs only the C library.
function(muster_guest_module name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PRIVATE")
    set(support "${muster_SOURCE_DIR}/source/support")
    muster_module(${name} SOURCES ${arg_SOURCES} "${support}/files.cpp" "${support}/os_${MUSTER_PLATFORM}.cpp" "${support}/text.cpp")
    set_property(TARGET ${name} PROPERTY LINK_LIBRARIES fmt::fmt-header-only muster_utfcpp nlohmann_json::nlohmann_json
                 ${arg_PRIVATE} ${CMAKE_DL_LIBS})
    target_include_directories(${name} SYSTEM PRIVATE "${MUSTER_XXHASH_INCLUDE_DIR}")
    if(MSVC)
        set_target_properties(${name} PROPERTIES MSVC_RUNTIME_LIBRARY MultiThreaded)
    else()
        target_link_options(${name} PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections
                            $<$<PLATFORM_ID:Windows>:-static>) # MinGW's threads are a library of their own.
    endif()
endfunction()

# For code that no profile shows: -O1 compiles much sooner than -O2.
function(muster_optimize_lightly)
    foreach(target IN LISTS ARGN)
        if(TARGET ${target} AND NOT MSVC)
            target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
        endif()
    endforeach()
endfunction()

# muster_export_only(TARGET PATTERN...): hides every other symbol, so that none can clash with the host program's.
# A DLL's list takes no patterns, so there it has the C functions that the folder's sources define and that match one.
function(muster_export_only target)
    if(WIN32)
        list(FILTER ARGN EXCLUDE REGEX "::")
        list(JOIN ARGN "|" names)
        string(REPLACE "*" "[A-Za-z0-9_]*" names "${names}")
        set(definition "^([A-Za-z][^(]*[ *])?(${names})\\(")
        file(GLOB sources CONFIGURE_DEPENDS *.cpp)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
        set(exports "EXPORTS\n")
        foreach(source IN LISTS sources)
            file(STRINGS "${source}" lines REGEX "${definition}")
            foreach(line IN LISTS lines)
                string(REGEX MATCH "${definition}" line "${line}")
                string(APPEND exports "${CMAKE_MATCH_2}\n")
            endforeach()
        endforeach()
        file(CONFIGURE OUTPUT ${target}.def CONTENT "@exports@" @ONLY)
        target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${target}.def")
        return()
    endif()
    set(script "${CMAKE_CURRENT_BINARY_DIR}/${target}.map")
    list(TRANSFORM ARGN REPLACE "^(.*::.*)$" "extern \"C++\" { \\1 }")
    file(CONFIGURE OUTPUT "${script}" CONTENT "{ global: @ARGN@; local: *; };\n" @ONLY)
    target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${script}")
endfunction()

# muster_executable(NAME ...), with the same arguments.
function(muster_executable name)
    add_executable(${name})
    muster_populate_target(${name} ${ARGN})
endfunction()

# muster_tests(AREA ...), with the same arguments: the GoogleTest program muster_AREA_tests.
function(muster_tests area)
    muster_executable(muster_${area}_tests ${ARGN})
    target_link_libraries(muster_${area}_tests PRIVATE muster_test_support GTest::gmock_main)
    add_dependencies(muster_unit_tests muster_${area}_tests)
    add_test(NAME ${area} COMMAND muster_${area}_tests)
    set_tests_properties(${area} PROPERTIES TIMEOUT 600 ENVIRONMENT_MODIFICATION MUSTER_SERVER=set:0)
endfunction()

# muster_script_tests(AREA): every test_*.py of this folder, as the tests AREA.NAME. See tests/support/harness.py.
function(muster_script_tests area)
    file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
    foreach(script IN LISTS scripts)
        string(REGEX REPLACE "^.*/test_(.*)\\.py$" "${area}.\\1" name "${script}")
        add_test(NAME ${name} COMMAND Python3::Interpreter -B "${script}")
        set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
            "PYTHONPATH=${muster_SOURCE_DIR}/tests/support;MUSTER_BINARY_DIR=${muster_BINARY_DIR};MUSTER_DEPENDENCY_DIR=${MUSTER_SPIRV_GRAMMAR_DIR}/../../..;CMAKE=${CMAKE_COMMAND}")
    endforeach()
endfunction()
