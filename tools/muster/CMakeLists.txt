set(missing "")
if(NOT TARGET muster_device)
    set(missing "^(test|devices)\\.cpp$")
endif()
muster_executable(muster_command EXCLUDE ${missing} PRIVATE muster muster_frontend muster_diagnostics muster_support
                  muster_driver muster_workers muster_spirv_tools $<TARGET_NAME_IF_EXISTS:muster_device>)
add_executable(muster::command ALIAS muster_command)
set_target_properties(muster_command PROPERTIES OUTPUT_NAME muster EXPORT_NAME command)
add_dependencies(muster_command muster_slang_plugin)
target_compile_definitions(muster_command PRIVATE MUSTER_VERSION="${PROJECT_VERSION}"
                           $<$<TARGET_EXISTS:muster_device>:MUSTER_WITH_VULKAN>)
