if(MUSTER_INSTALL)
    muster_script_tests(package)
endif()
