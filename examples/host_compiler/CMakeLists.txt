cmake_minimum_required(VERSION 4.4)
project(host_compiler C CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(NOT TARGET Npu::Compiler)
  find_package(Npu REQUIRED COMPONENTS Compiler)
endif()

add_executable(host-compiler host-compiler.cpp)
set_target_properties(host-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(host-compiler PRIVATE Npu::Compiler)
