set(missing "")
if(NOT TARGET muster_device)
    set(missing "^(test|devices)\\.cpp$")
endif()
muster_executable(muster_command EXCLUDE ${missing} PRIVATE muster muster_frontend muster_diagnostics muster_support
                  muster_driver muster_workers muster_spirv_tools $<TARGET_NAME_IF_EXISTS:muster_device>)
target_link_libraries(muster_command PRIVATE muster_live)
add_executable(muster::command ALIAS muster_command)
set_target_properties(muster_command PROPERTIES OUTPUT_NAME muster EXPORT_NAME command)
add_dependencies(muster_command muster_slang_plugin)
target_compile_definitions(muster_command PRIVATE MUSTER_VERSION="${PROJECT_VERSION}"
                           $<$<TARGET_EXISTS:muster_device>:MUSTER_WITH_VULKAN>)

# Windows gives a program a stack of 1 MiB, and the front ends are used to 8.
if(MSVC)
    target_sources(muster_command PRIVATE muster.manifest)
    target_link_options(muster_command PRIVATE /STACK:8388608)
elseif(WIN32)
    enable_language(RC)
    file(CONFIGURE OUTPUT manifest.rc CONTENT "1 24 \"${CMAKE_CURRENT_SOURCE_DIR}/muster.manifest\"\n")
    target_sources(muster_command PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/manifest.rc")
    target_link_options(muster_command PRIVATE LINKER:--stack,8388608)
endif()

# For builds that take a compiler's path and no command: the program tells by its name which tool to be.
set(standIns "")
foreach(tool glslc glslang slangc spirv-opt)
    set(standIn "${muster_BINARY_DIR}/bin/muster-${tool}${CMAKE_EXECUTABLE_SUFFIX}")
    list(APPEND standIns "${standIn}")
    add_custom_command(TARGET muster_command POST_BUILD VERBATIM COMMAND_EXPAND_LISTS
        COMMAND "${CMAKE_COMMAND}" -E "$<IF:$<PLATFORM_ID:Windows>,copy;$<TARGET_FILE:muster_command>,create_symlink;muster>" "${standIn}")
endforeach()
set_target_properties(muster_command PROPERTIES MUSTER_STAND_INS "${standIns}")
