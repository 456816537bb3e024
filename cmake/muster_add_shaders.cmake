# muster_add_shaders(<target> SOURCES <file>...
#                    [OUTPUT_DIRECTORY <folder>] [EMBED] [TARGET_ENV <env>] [DEFINES <name[=value]>...]
#                    [INCLUDE_DIRECTORIES <folder>...] [LIBRARIES <file>...] [OPTIONS <flag>...]
#                    [OUTPUTS_VARIABLE <variable>])
#
# Compiles each source before <target> is built, and makes the target if there is none. blur.comp gives
# blur.comp.spv or, with EMBED, the header blur.comp.spv.h with the array blur_comp_spv. If the target has that array
# already, the later one is named after its path from the current build folder.

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

set(MUSTER_EXECUTABLE "" CACHE FILEPATH "The muster that compiles shaders, if not this package's own")

function(muster_add_shaders target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "EMBED" "OUTPUT_DIRECTORY;TARGET_ENV;OUTPUTS_VARIABLE"
                          "SOURCES;DEFINES;INCLUDE_DIRECTORIES;LIBRARIES;OPTIONS")
    if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
        message(FATAL_ERROR "muster_add_shaders(${target} ${arg_UNPARSED_ARGUMENTS} ...): list the shaders after SOURCES")
    endif()

    set(tool "${MUSTER_EXECUTABLE}")
    if(NOT tool AND CMAKE_CROSSCOMPILING)
        find_program(hostMuster muster NO_CMAKE_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
        if(NOT hostMuster)
            message(FATAL_ERROR "When cross-compiling, set MUSTER_EXECUTABLE to a muster that runs on this machine")
        endif()
        set(tool "${hostMuster}")
    elseif(NOT tool)
        set(tool muster::command)
    endif()

    set(flags ${arg_OPTIONS})
    if(arg_TARGET_ENV)
        list(APPEND flags --target-env "${arg_TARGET_ENV}")
    endif()
    foreach(define IN LISTS arg_DEFINES)
        list(APPEND flags "$<$<NOT:$<STREQUAL:$<JOIN:${define},>,>>:-D$<JOIN:${define},$<SEMICOLON>-D>>")
    endforeach()
    foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
        if(NOT folder MATCHES "^\\$<")
            cmake_path(ABSOLUTE_PATH folder NORMALIZE)
        endif()
        list(APPEND flags "$<$<NOT:$<STREQUAL:$<JOIN:${folder},>,>>:-I$<JOIN:${folder},$<SEMICOLON>-I>>")
    endforeach()
    set(libraries "")
    foreach(library IN LISTS arg_LIBRARIES)
        cmake_path(ABSOLUTE_PATH library NORMALIZE)
        list(APPEND libraries "${library}")
        list(APPEND flags --link "${library}")
    endforeach()

    set(outputFolder "${arg_OUTPUT_DIRECTORY}")
    cmake_path(ABSOLUTE_PATH outputFolder BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
    set(outputs "")
    foreach(source IN LISTS arg_SOURCES)
        cmake_path(ABSOLUTE_PATH source NORMALIZE)
        cmake_path(GET source FILENAME name)
        string(REGEX REPLACE "\\.spv$" "" name "${name}")
        cmake_path(APPEND outputFolder "${name}.spv" OUTPUT_VARIABLE output)
        if(arg_EMBED)
            string(APPEND output .h)
        endif()

        string(SHA1 id "${output}")
        get_property(rival GLOBAL PROPERTY MUSTER_SOURCE_OF_${id})
        if(rival)
            message(FATAL_ERROR "${rival} and ${source} would both be compiled to ${output}. "
                                "Give one of them another OUTPUT_DIRECTORY, in a call of its own.")
        endif()
        set_property(GLOBAL PROPERTY MUSTER_SOURCE_OF_${id} "${source}")

        set(arrayFlags "")
        string(MAKE_C_IDENTIFIER "${name}.spv" array)
        get_property(taken GLOBAL PROPERTY MUSTER_ARRAYS_OF_${target})
        if(arg_EMBED AND array IN_LIST taken)
            cmake_path(RELATIVE_PATH output BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" OUTPUT_VARIABLE array)
            cmake_path(REMOVE_EXTENSION array LAST_ONLY)
            string(MAKE_C_IDENTIFIER "${array}" array)
            if(array IN_LIST taken)
                string(SHA1 suffix "${name}")
                string(SUBSTRING "${suffix}" 0 8 suffix)
                string(APPEND array "_${suffix}")
            endif()
            set(arrayFlags --variable-name "${array}")
        endif()
        if(arg_EMBED)
            set_property(GLOBAL APPEND PROPERTY MUSTER_ARRAYS_OF_${target} "${array}")
        endif()

        set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/muster/${id}.d")
        add_custom_command(OUTPUT "${output}" DEPENDS "${source}" ${libraries} "${tool}" DEPFILE "${depfile}"
                           COMMAND "${tool}" compile "${source}" -o "${output}" --depfile "${depfile}"
                                   ${arrayFlags} "${flags}"
                           COMMENT "Compiling shader ${name}" VERBATIM COMMAND_EXPAND_LISTS)
        list(APPEND outputs "${output}")
    endforeach()

    if(TARGET ${target})
        # A target of their own lets the shaders belong to a target from another folder.
        string(SUBSTRING "${id}" 0 8 id)
        add_custom_target(${target}_shaders_${id} DEPENDS ${outputs})
        add_dependencies(${target} ${target}_shaders_${id})
    else()
        add_custom_target(${target} ALL DEPENDS ${outputs})
    endif()
    get_target_property(type ${target} TYPE)
    if(arg_EMBED AND type STREQUAL "INTERFACE_LIBRARY")
        target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${outputFolder}>")
    elseif(arg_EMBED AND NOT type STREQUAL "UTILITY")
        target_include_directories(${target} PRIVATE "${outputFolder}")
    endif()
    if(arg_OUTPUTS_VARIABLE)
        set(${arg_OUTPUTS_VARIABLE} "${outputs}" PARENT_SCOPE)
    endif()
endfunction()

cmake_policy(POP)
