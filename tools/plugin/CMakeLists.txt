# The plugin lives in someone else's process, so it depends on the C library alone and runs the command for the rest.
set(support "${PROJECT_SOURCE_DIR}/source/support")
muster_module(muster_slang_plugin SOURCES "${support}/files.cpp" "${support}/os.cpp" "${support}/text.cpp")
set_property(TARGET muster_slang_plugin PROPERTY LINK_LIBRARIES fmt::fmt-header-only muster_utfcpp nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_include_directories(muster_slang_plugin SYSTEM PRIVATE "${MUSTER_XXHASH_INCLUDE_DIR}")
target_link_options(muster_slang_plugin PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
muster_export_only(muster_slang_plugin glslang_*)
