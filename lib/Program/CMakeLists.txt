npu_add_library(Program
  TableBuilder.cpp

  LINK NpuMachine NpuRuntime
)
