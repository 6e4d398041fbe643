find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# nanobind reports errors as exceptions. Only `std::bad_alloc` passes through
# the libraries.
add_compile_options(-fexceptions)
nanobind_add_module(npu-python NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE NB_DOMAIN npu
  bindings/HostHeap.cpp
  bindings/Interrupts.cpp
  bindings/Module.cpp
  bindings/Program.cpp
)
set_target_properties(npu-python PROPERTIES
  OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/python/npu"
  INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/lib")

# The module has an MLIR of its own and exports nothing of it, so that it can
# share a process with another. The imported targets of an MLIR that was built
# with libLLVM link to that, so the archives are named instead. The linker takes
# only what is used.
file(GLOB archives "${LLVM_LIBRARY_DIR}/libMLIR*.a" "${LLVM_LIBRARY_DIR}/libLLVM*.a")
if(NOT archives MATCHES "libMLIRIR\\.a")
  message(FATAL_ERROR "The Python package needs MLIR's static libraries in ${LLVM_LIBRARY_DIR}")
endif()
if(APPLE)
  target_link_options(npu-python PRIVATE "LINKER:-exported_symbol,_PyInit__core")
else()
  list(JOIN archives "," archives)
  set(archives "$<LINK_GROUP:RESCAN,${archives}>")
  # The system that imports the module may have an older libstdc++.
  target_link_options(npu-python PRIVATE -static-libstdc++ -static-libgcc)
  target_link_options(npu-python PRIVATE "LINKER:--gc-sections" "LINKER:--as-needed"
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/bindings/exports.map")
endif()
# GNU ld needs the archives to come after all that use them.
target_link_libraries(npu-python PRIVATE NpuRunMain NpuToolSupport NpuCompilerCore NpuConversion
  NpuTransforms NpuDialect NpuReference NpuTypeNames ${archives} ${CMAKE_DL_LIBS})
if(LLVM_ENABLE_ZLIB)
  find_package(ZLIB REQUIRED)
  target_link_libraries(npu-python PRIVATE ZLIB::ZLIB)
endif()
if(LLVM_ENABLE_ZSTD)
  find_library(NPU_ZSTD NAMES zstd libzstd.so.1 HINTS "${LLVM_LIBRARY_DIR}" REQUIRED)
  target_link_libraries(npu-python PRIVATE "${NPU_ZSTD}")
endif()

# With these links, the build tree's python/ can go on PYTHONPATH.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/python/npu")
file(GLOB entries RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS npu/*.py npu/_frontends)
foreach(entry ${entries})
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${entry}" "${PROJECT_BINARY_DIR}/python/${entry}"
       SYMBOLIC)
endforeach()

# A wheel carries the libraries that not every system has, such as Highway.
if(SKBUILD)
  install(TARGETS npu-python RUNTIME_DEPENDENCY_SET libraries LIBRARY DESTINATION npu)
  install(RUNTIME_DEPENDENCY_SET libraries DESTINATION npu/lib
    PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|dl|gcc_s|m|pthread|rt|stdc\\+\\+|z)\\.so" "^/usr/lib/")
endif()
