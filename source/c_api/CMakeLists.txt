# muster::muster, the library that other projects link: the C API and, through it, the C++ one.
add_library(muster_shared SHARED)
add_library(muster::muster ALIAS muster_shared)
muster_populate_target(muster_shared PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,muster>" muster_reflect muster_support)
muster_export_only(muster_shared muster_* muster::compile* muster::check* muster::readInstrumentation*
                   muster::decodeReport* muster::reflect?std::span* muster::reflectionAsJson*)
set_target_properties(muster_shared PROPERTIES OUTPUT_NAME muster EXPORT_NAME muster VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} INTERFACE_LINK_LIBRARIES "")

# A program loads its own C++ runtime first, so it has to be the newer one that our dependencies need.
if(MUSTER_CXX_RUNTIME)
    target_link_libraries(muster_shared INTERFACE "$<BUILD_INTERFACE:${MUSTER_CXX_RUNTIME}>"
                          "$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/lib/muster/libstdc++.so.6>")
endif()
