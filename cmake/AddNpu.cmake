# Settings that every target of the project shares.

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# Contracted arithmetic would make results and plans depend on the host.
add_compile_options(-Wall -Wextra -fno-exceptions -ffp-contract=off)

# Adds Npu::<name>, a library that needs neither MLIR nor LLVM.
function(npu_add_library name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_library(Npu${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  add_library(Npu::${name} ALIAS Npu${name})
  target_include_directories(Npu${name} PUBLIC "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(Npu${name} PUBLIC ${ARG_LINK})
endfunction()

# The libraries take only MLIR's headers, so that the same objects serve the tools,
# which link NpuMlirLibraries, and the Python module, which links MLIR statically.
add_library(NpuMlir INTERFACE)
target_include_directories(NpuMlir SYSTEM INTERFACE
  ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS} "${PROJECT_BINARY_DIR}/include")
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(NpuMlir INTERFACE -fno-rtti)
endif()
add_library(NpuMlirLibraries INTERFACE)
if(TARGET MLIR AND TARGET LLVM)
  target_link_libraries(NpuMlirLibraries INTERFACE MLIR LLVM)
else()
  get_property(mlir_libraries GLOBAL PROPERTY MLIR_ALL_LIBS)
  target_link_libraries(NpuMlirLibraries INTERFACE ${mlir_libraries})
endif()

# Parsing MLIR's headers is most of the time that a small file takes.
if(NPU_PRECOMPILE_HEADERS)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/Precompiled.cpp" CONTENT "")
  add_library(NpuPrecompiled OBJECT "${PROJECT_BINARY_DIR}/Precompiled.cpp")
  target_link_libraries(NpuPrecompiled PRIVATE NpuMlir)
  target_precompile_headers(NpuPrecompiled PRIVATE
    <mlir/Dialect/Affine/IR/AffineOps.h>
    <mlir/Dialect/Func/IR/FuncOps.h>
    <mlir/Dialect/LLVMIR/LLVMDialect.h>
    <mlir/Dialect/Linalg/Transforms/Transforms.h>
    <mlir/Dialect/Math/IR/Math.h>
    <mlir/Dialect/Tosa/IR/TosaOps.h>
    <mlir/Pass/PassManager.h>)
endif()

# Adds Npu::<name>, a library on top of MLIR.
function(npu_add_mlir_library name)
  npu_add_library(${name} ${ARGN})
  target_link_libraries(Npu${name} PUBLIC NpuMlir)
  add_dependencies(Npu${name} npu-headers)
  if(NPU_PRECOMPILE_HEADERS)
    target_precompile_headers(Npu${name} REUSE_FROM NpuPrecompiled)
  endif()
endfunction()
