target_sources(NpuSimulator PRIVATE
  Copy.cpp
  CopyKernels.cpp
  MatrixEngine.cpp
  Plan.cpp
  Reduction.cpp
  Routine.cpp
  StagedCopies.cpp
  Staging.cpp
  View.cpp
  )

# Highway includes a source again, by name, for each instruction set.
target_include_directories(NpuSimulator PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(NpuSimulator PRIVATE hwy::hwy)
