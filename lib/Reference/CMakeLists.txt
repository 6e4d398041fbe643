# The reference must share no code with the compiler, so it links none of it.
npu_add_mlir_library(Reference
  AffineMaps.cpp
  AffineOps.cpp
  ArithOps.cpp
  Array.cpp
  Constants.cpp
  ControlFlowOps.cpp
  Elementwise.cpp
  Interpreter.cpp
  LinalgOps.cpp
  LoopNest.cpp
  MathOps.cpp
  Numbers.cpp
  Products.cpp
  TensorOps.cpp
  TosaElementwiseOps.cpp
  TosaMovementOps.cpp
  TosaReductionOps.cpp
  View.cpp
  WideSums.cpp

  LINK NpuTypeNames
)
