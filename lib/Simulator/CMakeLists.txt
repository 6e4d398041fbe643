npu_add_library(Simulator
  CAPI.cpp
  Checker.cpp
  Shuffler.cpp
  Simulator.cpp
  Timeline.cpp

  LINK NpuMachine NpuRuntime
)
add_subdirectory(Kernels)
