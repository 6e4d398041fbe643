cmake_minimum_required(VERSION 3.21)
project(host_compiler C CXX)

if(NOT TARGET Npu::Compiler)
  find_package(Npu REQUIRED COMPONENTS Compiler)
endif()

add_executable(host-compiler host-compiler.cpp)
set_target_properties(host-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(host-compiler PRIVATE Npu::Compiler)
