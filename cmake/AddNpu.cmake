# Settings that every target of the project shares.

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# Contracted arithmetic would make results and plans depend on the host.
add_compile_options(-Wall -Wextra -fno-exceptions -ffp-contract=off)

# Adds Npu::<name>, a library that needs neither MLIR nor LLVM.
function(npu_add_library name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_library(Npu${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  add_library(Npu::${name} ALIAS Npu${name})
  set_target_properties(Npu${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(Npu${name} PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  target_link_libraries(Npu${name} PUBLIC ${ARG_LINK})
endfunction()
