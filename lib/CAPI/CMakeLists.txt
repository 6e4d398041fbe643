npu_add_mlir_library(CAPI
  Compiler.cpp

  LINK NpuCompiler Npu::MlirCAPI
)
