muster_library(muster_live PRIVATE muster muster_diagnostics muster_driver muster_frontend muster_passes muster_support
               muster_workers nlohmann_json::nlohmann_json)
