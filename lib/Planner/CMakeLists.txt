npu_add_library(Planner
  Allocator.cpp
  CostModel.cpp
  Graph.cpp
  GraphSearch.cpp
  Group.cpp
  GroupCuts.cpp
  GroupSearch.cpp
  Layer.cpp
  LayerSearch.cpp
  Layout.cpp
  LayoutSearch.cpp
  Placement.cpp

  LINK NpuMachine
)
