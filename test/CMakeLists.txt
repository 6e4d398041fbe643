configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(run-lit.in run-lit @ONLY)

add_executable(npu-capi-test CAPI/compile.c)
set_target_properties(npu-capi-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(npu-capi-test PRIVATE Npu::CAPI)

add_subdirectory(Fuzzers)
add_subdirectory(Reference)

add_dependencies(npu-test-depends npu-capi-test npu-compile npu-lsp-server npu-opt npu-run
                 NpuConformance NpuPlugin NpuRuntimeShared)
add_test(NAME lit COMMAND "${CMAKE_CURRENT_BINARY_DIR}/run-lit")
