npu_add_library(Planner
  Allocator.cpp
  CostModel.cpp
  Layer.cpp
  LayerSearch.cpp

  LINK NpuMachine
)
