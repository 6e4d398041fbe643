# The Python package's `npu run` is this library too.
find_package(Threads REQUIRED)
npu_add_mlir_library(RunMain
  npu-run/NpuRunMain.cpp
  npu-run/OutputFiles.cpp
  npu-run/Progress.cpp

  LINK NpuCompiler Threads::Threads
)
target_include_directories(NpuRunMain INTERFACE npu-run)

add_executable(npu-opt npu-opt/npu-opt.cpp)
target_link_libraries(npu-opt PRIVATE NpuCompiler NpuMlirLibraries)

add_executable(npu-run npu-run/npu-run.cpp)
target_link_libraries(npu-run PRIVATE NpuRunMain NpuMlirLibraries)
