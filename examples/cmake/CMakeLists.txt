# SPDX-License-Identifier: MIT
cmake_minimum_required(VERSION 3.18)
project(squares CUDA)

find_package(gpuprintf REQUIRED)
add_executable(squares squares.cu)
target_link_libraries(squares PRIVATE gpuprintf::cuda_drop_in)
