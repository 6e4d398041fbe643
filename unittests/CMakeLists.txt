configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# lit finds these by the end of their names, and runs them with its own tests.
function(npu_add_unittest name)
  add_executable(Npu${name}Tests ${ARGN})
  set_target_properties(Npu${name}Tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_include_directories(Npu${name}Tests PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(Npu${name}Tests PRIVATE Npu${name} GTest::gmock GTest::gtest_main)
  add_dependencies(npu-test-depends Npu${name}Tests)
endfunction()

npu_add_unittest(Machine
  Machine/AccessTest.cpp
  Machine/ClockTest.cpp
  Machine/TargetTest.cpp
  Machine/TimingTest.cpp
  Machine/TransferTest.cpp
)
npu_add_unittest(Planner
  Planner/AllocatorTest.cpp
  Planner/SlideTest.cpp
)
npu_add_unittest(Runtime
  Runtime/RuntimeTest.cpp
)
target_link_libraries(NpuRuntimeTests PRIVATE NpuProgram)
npu_add_unittest(Simulator
  Simulator/ByteMapTest.cpp
  Simulator/CheckerTest.cpp
  Simulator/MatrixEngineTest.cpp
  Simulator/ShufflerTest.cpp
  Simulator/SimulatorTest.cpp
)
target_link_libraries(NpuSimulatorTests PRIVATE NpuConformance hwy::hwy)
target_include_directories(NpuSimulatorTests PRIVATE "${PROJECT_SOURCE_DIR}/lib")
npu_add_unittest(Conformance
  Conformance/ConformanceTest.cpp
)
target_link_libraries(NpuConformanceTests PRIVATE NpuSimulator)
if(NPU_MLIR_IS_FROM_CLANG)
  npu_add_unittest(TypeNames
    TypeNames/TypeNamesTest.cpp
  )
  target_link_libraries(NpuTypeNamesTests PRIVATE Npu::MlirLibraries)
  set_target_properties(NpuTypeNamesTests PROPERTIES CXX_VISIBILITY_PRESET hidden)
endif()
npu_add_unittest(Compiler
  Compiler/HostLoopsTest.cpp
  Compiler/ThreadsTest.cpp
)
npu_add_unittest(Reference
  Reference/NumbersTest.cpp
)
target_link_libraries(NpuReferenceTests PRIVATE Npu::MlirLibraries)
target_include_directories(NpuReferenceTests PRIVATE "${PROJECT_SOURCE_DIR}/lib")
