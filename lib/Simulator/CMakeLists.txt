npu_add_library(Simulator
  Checker.cpp
  Simulator.cpp
  Timeline.cpp

  LINK NpuMachine NpuRuntime
)
add_subdirectory(Kernels)
