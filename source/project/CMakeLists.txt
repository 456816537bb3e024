muster_library(muster_project PRIVATE muster_support tomlplusplus::tomlplusplus)
set_source_files_properties(manifest.cpp PROPERTIES COMPILE_OPTIONS $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${MSVC}>>>:-O1>)
