# Describes the MLIR that has been found, in a build of this project and in one
# that uses its package. So the package holds no path of the MLIR that built it.

if(TARGET Npu::MlirHeaders)
  return()
endif()

add_library(Npu::MlirHeaders INTERFACE IMPORTED GLOBAL)
target_include_directories(Npu::MlirHeaders INTERFACE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_compile_features(Npu::MlirHeaders INTERFACE cxx_std_23)
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(Npu::MlirHeaders INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()

add_library(Npu::MlirLibraries INTERFACE IMPORTED GLOBAL)
add_library(Npu::MlirCAPI INTERFACE IMPORTED GLOBAL)
if(TARGET MLIR AND TARGET LLVM)
  target_link_libraries(Npu::MlirLibraries INTERFACE MLIR LLVM)
  # libMLIR lacks the C API, whose target would link a second copy of MLIR.
  target_link_libraries(Npu::MlirCAPI INTERFACE $<TARGET_FILE:MLIRCAPIIR> Npu::MlirLibraries)
else()
  get_property(npu_mlir_libraries GLOBAL PROPERTY MLIR_ALL_LIBS)
  target_link_libraries(Npu::MlirLibraries INTERFACE ${npu_mlir_libraries})
  target_link_libraries(Npu::MlirCAPI INTERFACE MLIRCAPIIR)
endif()
