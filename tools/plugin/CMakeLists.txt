# The plugin runs the command for all its work.
muster_guest_module(muster_slang_plugin)
muster_export_only(muster_slang_plugin glslang_*)
