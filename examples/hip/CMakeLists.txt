# SPDX-License-Identifier: MIT
# Configure with CXX=hipcc. A project that enables CMake's HIP language links the same target.
cmake_minimum_required(VERSION 3.18)
project(cubes CXX)

find_package(gpuprintf REQUIRED)
add_executable(cubes cubes.hip)
set_source_files_properties(cubes.hip PROPERTIES LANGUAGE CXX)
target_link_libraries(cubes PRIVATE gpuprintf::hip_drop_in)
