npu_add_library(Machine
  Access.cpp
  Clock.cpp
  Target.cpp
  Timing.cpp
  Transfer.cpp
)
target_compile_features(NpuMachine PUBLIC cxx_std_23)

# A project in C alone can link the simulator and the conformance test.
set(cxx_libraries ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM cxx_libraries ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
foreach(library ${cxx_libraries})
  target_link_libraries(NpuMachine INTERFACE "$<$<LINK_LANGUAGE:C>:${library}>")
endforeach()
