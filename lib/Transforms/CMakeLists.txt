npu_add_mlir_library(Transforms
  Allocate.cpp
  ChainDma.cpp
  CommandGraph.cpp
  CommandTable.cpp
  DoubleBuffer.cpp
  FuseElementwise.cpp
  InputChecks.cpp
  LayerEmitter.cpp
  LayerModel.cpp
  LegalizeDma.cpp
  LowerCopies.cpp
  OutlineKernels.cpp
  Overlap.cpp
  PackConstants.cpp
  Plan.cpp
  Prepare.cpp
  Schedule.cpp
  TargetFile.cpp
  Tile.cpp
  Unroll.cpp
  Verify.cpp
  WidenSums.cpp
  Wrapping.cpp

  LINK NpuDialect NpuPlanner NpuSimulator
)
