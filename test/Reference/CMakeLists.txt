add_executable(npu-print-reference npu-print-reference.cpp)
target_link_libraries(npu-print-reference PRIVATE NpuReference Npu::MlirLibraries)
add_dependencies(npu-test-depends npu-print-reference)
