# A small engine that uses muster as any other project would. docs/build-integration.md says how to run it.
cmake_minimum_required(VERSION 3.25)
project(engine LANGUAGES CXX)

set(MUSTER_GIT_REPOSITORY "" CACHE STRING "Build muster from this repository instead of using an installed one")
set(MUSTER_GIT_TAG HEAD CACHE STRING "The commit to take from there")
if(MUSTER_GIT_REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(muster GIT_REPOSITORY "${MUSTER_GIT_REPOSITORY}" GIT_TAG "${MUSTER_GIT_TAG}")
    FetchContent_MakeAvailable(muster)
elseif(NOT TARGET muster::muster)
    find_package(muster REQUIRED)
endif()
find_package(Vulkan REQUIRED)

add_executable(engine main.cpp gpu.cpp)
target_link_libraries(engine PRIVATE muster::muster Vulkan::Vulkan)
muster_add_shaders(engine EMBED PIPELINE SOURCES shaders/screen.vert shaders/rings.frag OUTPUT_DIRECTORY shaders OPTIONS -O)
muster_add_shaders(engine EMBED SOURCES shaders/sum.comp OUTPUT_DIRECTORY shaders DEFINES GROUP_SIZE=64 OPTIONS -O)
