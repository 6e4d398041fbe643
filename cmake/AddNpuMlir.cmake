# Settings of the targets that need MLIR.

list(APPEND CMAKE_MODULE_PATH "${MLIR_CMAKE_DIR}" "${LLVM_CMAKE_DIR}")
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(NpuMlirTargets)
target_include_directories(Npu::MlirHeaders SYSTEM INTERFACE "${PROJECT_BINARY_DIR}/include")

# Parsing MLIR's headers is most of the time that a small file takes.
if(NPU_PRECOMPILE_HEADERS)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/Precompiled.cpp" CONTENT "")
  add_library(NpuPrecompiled OBJECT "${PROJECT_BINARY_DIR}/Precompiled.cpp")
  target_link_libraries(NpuPrecompiled PRIVATE Npu::MlirHeaders)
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
  target_link_libraries(Npu${name} PUBLIC Npu::MlirHeaders)
  add_dependencies(Npu${name} npu-headers)
  if(NPU_PRECOMPILE_HEADERS)
    target_precompile_headers(Npu${name} REUSE_FROM NpuPrecompiled)
  endif()
endfunction()
