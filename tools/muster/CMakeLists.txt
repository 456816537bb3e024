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

# For builds that take a compiler's path and no command: the program tells by its name which tool to be.
set(standIns "")
foreach(tool glslc glslang slangc spirv-opt)
    list(APPEND standIns "${muster_BINARY_DIR}/bin/muster-${tool}")
    add_custom_command(TARGET muster_command POST_BUILD VERBATIM
                       COMMAND "${CMAKE_COMMAND}" -E create_symlink muster "${muster_BINARY_DIR}/bin/muster-${tool}")
endforeach()
set_target_properties(muster_command PROPERTIES MUSTER_STAND_INS "${standIns}")
