npu_add_mlir_library(Conversion
  ExpandMath.cpp
  GuardOps.cpp
  HostCode.cpp
  LinalgToNPU/Constants.cpp
  LinalgToNPU/HostFallback.cpp
  LinalgToNPU/LinalgToNPU.cpp
  LinalgToNPU/LinearMap.cpp
  LinalgToNPU/MatrixForm.cpp
  LinalgToNPU/MatrixLayer.cpp
  LinalgToNPU/MatrixMatch.cpp
  LinalgToNPU/SplitTables.cpp
  LinalgToNPU/TensorStore.cpp
  LinalgToNPU/VectorLayer.cpp
  LinalgToNPU/VectorMatch.cpp
  NPUToRuntime/Kernels.cpp
  NPUToRuntime/NPUToRuntime.cpp

  LINK NpuTransforms
)
