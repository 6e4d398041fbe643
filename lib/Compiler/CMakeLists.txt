npu_add_mlir_library(CompilerCore
  CheckConverted.cpp
  CriticalPath.cpp
  Deployment.cpp
  Dialects.cpp
  ElidedWeights.cpp
  FloatRoutines.cpp
  Header.cpp
  Inspector.cpp
  Jit.cpp
  Model.cpp
  Npy.cpp
  Offload.cpp
  OptionText.cpp
  Page.cpp
  Pipeline.cpp
  Processor.cpp
  Reference.cpp
  Report.cpp
  Routines.cpp
  ScheduledProgram.cpp
  Session.cpp
  SramUse.cpp
  Taps.cpp
  Tensor.cpp
  Trace.cpp

  HEADERS npu/Compiler
  LINK NpuConversion NpuReference
)

# The Python module has a lack of memory throw through a run, which must then
# release its lock and its device.
set_source_files_properties(Model.cpp PROPERTIES
  COMPILE_OPTIONS -fexceptions SKIP_PRECOMPILE_HEADERS ON)

add_subdirectory(Page)
add_dependencies(NpuCompilerCore npu-page)
target_include_directories(NpuCompilerCore PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

# The Python module takes the same objects with an MLIR of its own.
add_library(NpuCompiler INTERFACE)
add_library(Npu::Compiler ALIAS NpuCompiler)
set_target_properties(NpuCompiler PROPERTIES EXPORT_NAME Compiler)
target_link_libraries(NpuCompiler INTERFACE NpuCompilerCore Npu::MlirLibraries)
