muster_executable(muster_time PRIVATE muster muster_support SPIRV-Tools-opt SPIRV-Tools-link)
