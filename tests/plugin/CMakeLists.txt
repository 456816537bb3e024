muster_tests(plugin PRIVATE muster_frontend Slang::Headers)
add_dependencies(muster_plugin_tests muster_command)
