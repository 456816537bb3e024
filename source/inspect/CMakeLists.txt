muster_library(muster_inspect PUBLIC muster PRIVATE muster_passes muster_frontend muster_diagnostics muster_support
               nlohmann_json::nlohmann_json)
