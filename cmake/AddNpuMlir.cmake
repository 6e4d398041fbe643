# Settings of the targets that need MLIR.

list(APPEND CMAKE_MODULE_PATH "${MLIR_CMAKE_DIR}" "${LLVM_CMAKE_DIR}")
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(NpuMlirTargets)
target_include_directories(Npu::MlirHeaders SYSTEM INTERFACE "${PROJECT_BINARY_DIR}/include")

# An MLIR that is part of this build has the same compiler as we do. One that is
# installed holds the names of its traits, which show whether Clang spelled them.
# Apple's linker cannot respell them, but there the compiler is Clang anyway.
block(PROPAGATE NPU_MLIR_IS_FROM_CLANG)
  get_target_property(is_installed MLIRIR IMPORTED)
  if(is_installed AND NOT APPLE)
    get_target_property(library MLIRIR LOCATION)
    file(STRINGS "${library}" name REGEX "DesiredTypeName = [A-Za-z:]+<Empty>" LIMIT_COUNT 1)
    if(name)
      set(NPU_MLIR_IS_FROM_CLANG ON)
    endif()
  endif()
endblock()

# LLVM's linker takes a fraction of GNU ld's time on MLIR. -B makes the compiler
# use the one that came with this LLVM, which is often not on the PATH.
if(PROJECT_IS_TOP_LEVEL AND LINUX AND NOT CMAKE_LINKER_TYPE
   AND EXISTS "${LLVM_TOOLS_BINARY_DIR}/ld.lld")
  set(CMAKE_LINKER_TYPE LLD)
  add_link_options("-B${LLVM_TOOLS_BINARY_DIR}")
endif()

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
