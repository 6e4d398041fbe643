npu_add_library(Conformance
  Conformance.cpp
  MatrixReference.cpp
  RandomCommand.cpp
  Trial.cpp

  LINK NpuProgram
)
