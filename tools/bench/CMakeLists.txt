add_subdirectory(plan)
muster_executable(muster_time EXCLUDE "^plan/" PRIVATE muster muster_support SPIRV-Tools-opt SPIRV-Tools-link)
