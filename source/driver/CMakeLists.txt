muster_library(muster_driver PRIVATE muster_support tomlplusplus::tomlplusplus)
set_source_files_properties(project/manifest.cpp PROPERTIES COMPILE_OPTIONS $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${MSVC}>>>:-O1>)
