npu_add_mlir_library(Compiler
  Dialects.cpp
  ElidedWeights.cpp
  Inspector.cpp
  Jit.cpp
  Model.cpp
  Npy.cpp
  Pipeline.cpp
  Reference.cpp
  Report.cpp
  Session.cpp
  Taps.cpp
  Tensor.cpp
  Trace.cpp

  LINK NpuConversion
)
