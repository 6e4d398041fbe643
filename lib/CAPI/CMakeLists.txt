npu_add_mlir_library(CAPI
  Compiler.cpp

  HEADERS npu-c
  LINK NpuCompiler Npu::MlirCAPI
)
