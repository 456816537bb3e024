muster_library(muster_driver PRIVATE muster muster_diagnostics muster_frontend muster_inspect muster_reflect
               muster_spirv_tools
               muster_support muster_workers nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
set_source_files_properties(project/manifest.cpp PROPERTIES COMPILE_OPTIONS $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${MSVC}>>>:-O1>)
