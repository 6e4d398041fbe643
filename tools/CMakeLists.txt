foreach(tool npu-opt npu-run)
  add_executable(${tool} ${tool}/${tool}.cpp)
  target_link_libraries(${tool} PRIVATE NpuCompiler)
endforeach()
