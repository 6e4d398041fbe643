npu_add_mlir_library(Compiler
  Jit.cpp
  Model.cpp
  Npy.cpp
  Pipeline.cpp
  Reference.cpp
  Report.cpp
  Tensor.cpp
  Trace.cpp

  LINK NpuConversion
)
