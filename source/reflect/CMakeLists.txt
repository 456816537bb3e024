muster_library(muster_reflect PRIVATE muster_device muster_passes muster_diagnostics muster_support
               nlohmann_json::nlohmann_json)
