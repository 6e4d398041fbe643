# A fuzzer for each parser. Without libFuzzer, each only replays files.

option(NPU_LIBFUZZER "Link the fuzzers with libFuzzer" OFF)
if(NPU_LIBFUZZER)
  # Unlike -fsanitize=fuzzer-no-link, this can share the precompiled headers.
  set(coverage -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
  foreach(library NpuDialect NpuCompilerCore)
    target_compile_options(${library} PRIVATE ${coverage})
  endforeach()
  set_property(SOURCE "${PROJECT_SOURCE_DIR}/lib/Transforms/TargetFile.cpp"
    "${PROJECT_SOURCE_DIR}/lib/Transforms/Plan.cpp" "${PROJECT_SOURCE_DIR}/lib/Transforms/Prepare.cpp"
    TARGET_DIRECTORY NpuTransforms APPEND PROPERTY COMPILE_OPTIONS ${coverage})
endif()

add_library(NpuFuzzDriver OBJECT Driver.cpp)
target_link_libraries(NpuFuzzDriver PUBLIC NpuCompiler)
if(NPU_LIBFUZZER)
  target_compile_definitions(NpuFuzzDriver PRIVATE NPU_LIBFUZZER)
  target_link_options(NpuFuzzDriver INTERFACE -fsanitize=fuzzer)
endif()

add_custom_target(npu-fuzzers)
add_dependencies(npu-test-depends npu-fuzzers)
foreach(parser npy options syntax target)
  add_executable(npu-fuzz-${parser} ${parser}.cpp)
  set_target_properties(npu-fuzz-${parser} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(npu-fuzz-${parser} PRIVATE NpuFuzzDriver)
  add_dependencies(npu-fuzzers npu-fuzz-${parser})
endforeach()
