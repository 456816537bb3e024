muster_module(muster_glsl PRIVATE muster_frontend muster_diagnostics muster_support SPIRV-Headers::SPIRV-Headers glslang::glslang glslang::SPIRV
              glslang::glslang-default-resource-limits)
muster_export_only(muster_glsl muster_glsl_front_end)
# glslang's header declares the functions for HLSL only with this, and its CMake package doesn't pass it on.
target_compile_definitions(muster_glsl PRIVATE ENABLE_HLSL)
