configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(run-lit.in run-lit @ONLY)
add_dependencies(npu-test-depends npu-opt npu-run)
add_test(NAME lit COMMAND "${CMAKE_CURRENT_BINARY_DIR}/run-lit")
