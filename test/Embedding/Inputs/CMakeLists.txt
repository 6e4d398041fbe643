cmake_minimum_required(VERSION 4.4)
project(user C)
set(CMAKE_C_STANDARD 23)

if(NPU_SOURCES)
  enable_language(CXX)
  add_subdirectory("${NPU_SOURCES}" npu)
else()
  find_package(Npu 0.1 REQUIRED COMPONENTS Compiler)
endif()

add_executable(compile ../../CAPI/compile.c)
target_link_libraries(compile PRIVATE Npu::CAPI)
