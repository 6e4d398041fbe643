# Installs the libraries, the tools and a CMake package that may be moved.

include(CMakePackageConfigHelpers)
set(package "${CMAKE_INSTALL_LIBDIR}/cmake/Npu")

function(npu_export name)
  install(TARGETS ${ARGN} EXPORT Npu${name}Targets LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}"
          FILE_SET HEADERS)
  install(EXPORT Npu${name}Targets NAMESPACE Npu:: DESTINATION "${package}")
endfunction()

npu_export(Runtime NpuMachine NpuRuntime NpuProgram NpuConformance NpuSimulator NpuRuntimeShared)
# Firmware compiles the runtime itself.
install(FILES lib/Runtime/Runtime.c DESTINATION "${CMAKE_INSTALL_DATADIR}/npu")

if(NPU_BUILD_COMPILER)
  npu_export(Compiler NpuPlanner NpuTypeNames NpuReference NpuDialect NpuTransforms
             NpuConversion NpuCompilerCore NpuCompiler NpuCAPI)
  npu_export(Tool npu-compile npu-lsp-server npu-opt npu-run NpuPlugin)
  install(DIRECTORY include/ "${PROJECT_BINARY_DIR}/include/"
          DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}"
          FILES_MATCHING PATTERN *.h.inc PATTERN *.td PATTERN CMakeFiles EXCLUDE)
  install(FILES cmake/NpuCheckCompiler.cmake cmake/NpuMlirTargets.cmake DESTINATION "${package}")
endif()

configure_package_config_file(cmake/NpuConfig.cmake.in NpuConfig.cmake
                              INSTALL_DESTINATION "${package}")
write_basic_package_version_file(NpuConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/NpuAddModel.cmake "${PROJECT_BINARY_DIR}/NpuConfig.cmake"
        "${PROJECT_BINARY_DIR}/NpuConfigVersion.cmake" DESTINATION "${package}")
