npu_add_mlir_library(Dialect
  Attributes.cpp
  Buffers.cpp
  Builders.cpp
  CommandSyntax.cpp
  CommandVerifier.cpp
  Commands.cpp
  Dialect.cpp
  Encoding.cpp
  Location.cpp
  MemoryMap.cpp
  Ops.cpp
  Reductions.cpp
  ScalarBody.cpp
  TypeIDCheck.cpp
  Window.cpp
  Work.cpp

  LINK NpuMachine NpuTypeNames
)
