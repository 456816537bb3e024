# muster::muster, the library that other projects link: the C API and, through it, the C++ one.
add_library(muster_shared SHARED)
add_library(muster::muster ALIAS muster_shared)
muster_populate_target(muster_shared PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,muster>" muster_reflect muster_support)
muster_export_only(muster_shared muster_* muster::compile* muster::check* muster::readInstrumentation*
                   muster::decodeReport* muster::reflect?std::span* muster::reflectionAsJson*)
set_target_properties(muster_shared PROPERTIES OUTPUT_NAME muster EXPORT_NAME muster VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} INTERFACE_LINK_LIBRARIES "")
if(WIN32)
    set_target_properties(muster_shared PROPERTIES PREFIX "" PDB_NAME muster_shared)
endif()
