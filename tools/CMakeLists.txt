# What is installed finds MLIR and Highway where it was linked with them.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_library(NpuRuntimeShared SHARED npu-runtime/SharedRuntime.cpp)
add_library(Npu::RuntimeShared ALIAS NpuRuntimeShared)
set_target_properties(NpuRuntimeShared PROPERTIES EXPORT_NAME RuntimeShared)
target_sources(NpuRuntimeShared PRIVATE $<TARGET_OBJECTS:NpuRuntime> $<TARGET_OBJECTS:NpuSimulator>)
target_link_libraries(NpuRuntimeShared PRIVATE NpuMachine hwy::hwy)
target_include_directories(NpuRuntimeShared PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

if(NOT NPU_BUILD_COMPILER)
  return()
endif()

find_package(Threads REQUIRED)
npu_add_mlir_library(ToolSupport
  Support/CommandLine.cpp
  Support/CompileFlags.cpp
  Support/LayerFolder.cpp
  Support/OutputFiles.cpp
  Support/Process.cpp
  Support/Progress.cpp

  LINK NpuCompilerCore Threads::Threads
)
target_include_directories(NpuToolSupport PUBLIC Support)

# The Python package's `npu run` is this library too.
npu_add_mlir_library(RunMain npu-run/NpuRunMain.cpp LINK NpuToolSupport)
target_include_directories(NpuRunMain INTERFACE npu-run)

function(npu_add_tool name)
  add_executable(${name} ${name}/${name}.cpp)
  add_executable(Npu::${name} ALIAS ${name})
  target_link_libraries(${name} PRIVATE ${ARGN} NpuCompiler)
endfunction()

npu_add_tool(npu-compile NpuToolSupport)
npu_add_tool(npu-lsp-server)
npu_add_tool(npu-opt NpuToolSupport)
npu_add_tool(npu-run NpuRunMain)

add_library(NpuPlugin MODULE npu-plugin/Plugin.cpp)
set_target_properties(NpuPlugin PROPERTIES EXPORT_NAME Plugin)
target_compile_definitions(NpuPlugin PRIVATE NPU_VERSION="${PROJECT_VERSION}")
target_link_libraries(NpuPlugin PRIVATE NpuCompiler)
