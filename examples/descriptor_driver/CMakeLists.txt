cmake_minimum_required(VERSION 4.4)
project(descriptor_driver C)
set(CMAKE_C_STANDARD 23)

if(NOT TARGET Npu::Runtime)
  find_package(Npu REQUIRED)
endif()

npu_add_model(stripes ../classify/stripes.mlir --target=micro)

add_executable(descriptors driver.c main.c)
set_target_properties(descriptors PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(descriptors PRIVATE stripes Npu::Conformance Npu::Simulator)
