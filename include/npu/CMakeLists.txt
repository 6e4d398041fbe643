# TableGen searches the include directories of this folder.
include_directories(${MLIR_INCLUDE_DIRS} "${PROJECT_SOURCE_DIR}/include")
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/Dialect"
     "${CMAKE_CURRENT_BINARY_DIR}/Transforms" "${CMAKE_CURRENT_BINARY_DIR}/Conversion")

macro(npu_tablegen source output generator)
  set(LLVM_TARGET_DEFINITIONS ${source})
  mlir_tablegen(${output}.h.inc -gen-${generator}-decls ${ARGN})
  mlir_tablegen(${output}.cpp.inc -gen-${generator}-defs ${ARGN})
endmacro()

npu_tablegen(Dialect/NPUOps.td Dialect/NPUOps op)
npu_tablegen(Dialect/NPUBase.td Dialect/NPUDialect dialect)
npu_tablegen(Dialect/NPUBase.td Dialect/NPUTypes typedef)
npu_tablegen(Dialect/NPUBase.td Dialect/NPUAttrs attrdef)
npu_tablegen(Dialect/NPUBase.td Dialect/NPUEnums enum)
npu_tablegen(Dialect/NPUInterfaces.td Dialect/NPUInterfaces op-interface)

foreach(folder Transforms Conversion)
  set(LLVM_TARGET_DEFINITIONS ${folder}/Passes.td)
  mlir_tablegen(${folder}/Passes.h.inc -gen-pass-decls -name Npu${folder})
endforeach()

add_public_tablegen_target(npu-headers)
