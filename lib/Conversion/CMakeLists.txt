npu_add_mlir_library(Conversion
  ExpandMath.cpp
  GuardOps.cpp
  HostCode.cpp
  LinalgToNPU/ConstantFolder.cpp
  LinalgToNPU/Constants.cpp
  LinalgToNPU/Destinations.cpp
  LinalgToNPU/FoldBatchNorm.cpp
  LinalgToNPU/HostFallback.cpp
  LinalgToNPU/LinalgToNPU.cpp
  LinalgToNPU/LinearMap.cpp
  LinalgToNPU/MatrixForm.cpp
  LinalgToNPU/MatrixLayer.cpp
  LinalgToNPU/MatrixMatch.cpp
  LinalgToNPU/Movement.cpp
  LinalgToNPU/Rewriting.cpp
  LinalgToNPU/SinkDequantize.cpp
  LinalgToNPU/SkipFiller.cpp
  LinalgToNPU/SplitTables.cpp
  LinalgToNPU/TensorStore.cpp
  LinalgToNPU/TensorView.cpp
  LinalgToNPU/VectorLayer.cpp
  LinalgToNPU/VectorMatch.cpp
  NPUToRuntime/Kernels.cpp
  NPUToRuntime/NPUToRuntime.cpp

  LINK NpuTransforms
)
