npu_add_mlir_library(Compiler
  Dialects.cpp
  ElidedWeights.cpp
  Jit.cpp
  Model.cpp
  Npy.cpp
  Pipeline.cpp
  Reference.cpp
  Report.cpp
  Session.cpp
  Tensor.cpp
  Trace.cpp

  LINK NpuConversion
)
