set(generator "${CMAKE_CURRENT_SOURCE_DIR}/registry/generate_registry.py")
set(sharedCode "${PROJECT_SOURCE_DIR}/source/reflect")
add_custom_command(OUTPUT vulkan_registry.cpp
    COMMAND "${CMAKE_COMMAND}" -E env "PYTHONPATH=${sharedCode}"
            "${Python3_EXECUTABLE}" -B "${generator}" "${MUSTER_VULKAN_REGISTRY}" vulkan_registry.cpp
    DEPENDS "${generator}" "${sharedCode}/generate_tables.py" "${MUSTER_VULKAN_REGISTRY}" VERBATIM)

muster_library(muster_device SOURCES "${CMAKE_CURRENT_BINARY_DIR}/vulkan_registry.cpp"
    PUBLIC muster_support Vulkan::Headers
    PRIVATE muster muster_reflect muster_workers muster_passes muster_diagnostics SPIRV-Headers::SPIRV-Headers PNG::PNG)

# The drivers and layers that lie beside the Vulkan headers are offered along with the system's.
cmake_path(GET MUSTER_VULKAN_REGISTRY PARENT_PATH registry_folder)
cmake_path(GET registry_folder PARENT_PATH vulkan_data)
set_source_files_properties(vulkan/instance.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_DEFINITIONS "MUSTER_VULKAN_DATA=\"${vulkan_data}\"")
