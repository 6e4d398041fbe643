cmake_minimum_required(VERSION 3.20)
project(npu VERSION 0.1.0 LANGUAGES C CXX)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" NPU_IS_TOP_LEVEL)
option(NPU_BUILD_TESTS "Build the tests" ${NPU_IS_TOP_LEVEL})
option(NPU_PRECOMPILE_HEADERS "Precompile MLIR's headers" ON)

if(NPU_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

find_package(hwy CONFIG REQUIRED)
if(NOT TARGET MLIRIR)
  find_package(MLIR 22.1 CONFIG REQUIRED)
endif()

list(APPEND CMAKE_MODULE_PATH "${MLIR_CMAKE_DIR}" "${LLVM_CMAKE_DIR}" "${PROJECT_SOURCE_DIR}/cmake")
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(AddNpu)

add_subdirectory(include/npu)
add_subdirectory(lib)
add_subdirectory(tools)
if(NPU_BUILD_TESTS)
  add_subdirectory(unittests)
  add_subdirectory(test)
endif()
