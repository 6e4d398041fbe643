npu_add_library(Simulator
  CAPI.cpp
  Checker.cpp
  Simulator.cpp
  Timeline.cpp

  LINK NpuMachine NpuRuntime
)
add_subdirectory(Kernels)
