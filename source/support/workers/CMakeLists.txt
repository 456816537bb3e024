muster_library(muster_workers PRIVATE muster_support muster_libuv $<$<PLATFORM_ID:Windows>:advapi32>)
