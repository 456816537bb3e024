find_package(Vulkan REQUIRED)
muster_executable(muster_layer_application PRIVATE Vulkan::Vulkan Threads::Threads)
add_dependencies(muster_layer_application muster_layer)
muster_script_tests(layer)
