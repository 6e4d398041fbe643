cmake_minimum_required(VERSION 4.4)
project(classify C)
set(CMAKE_C_STANDARD 23)

if(NOT TARGET Npu::Runtime)
  find_package(Npu REQUIRED)
endif()

set(MODEL stripes.mlir CACHE STRING "A classifier of one NHWC image of bytes")
set(MODEL_FLAGS "" CACHE STRING "Flags for npu-compile")
npu_add_model(model "${MODEL}" ${MODEL_FLAGS})

add_executable(classify classify.c)
set_target_properties(classify PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(classify PRIVATE model Npu::Simulator)
