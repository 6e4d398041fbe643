# Settings that every target of the project shares.

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# Contracted arithmetic would make results and plans depend on the host.
add_compile_options(-Wall -Wextra -fno-exceptions -ffp-contract=off)
# A designated initialiser leaves out fields on purpose, to make them zero.
add_compile_options(-Wno-missing-field-initializers)
# Nothing replaces the libraries' functions at load time, so they may be inlined.
add_compile_options(-fno-semantic-interposition)

# npu_add_library(<name> <source>... [HEADERS <folder>] [LINK <library>...])
#
# Adds Npu::<name>, a library that needs neither MLIR nor LLVM. Its public headers
# are those in include/<folder>, which is include/npu/<name> by default.
function(npu_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "HEADERS" "LINK")
  if(NOT ARG_HEADERS)
    set(ARG_HEADERS npu/${name})
  endif()
  add_library(Npu${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  add_library(Npu::${name} ALIAS Npu${name})
  set_target_properties(Npu${name} PROPERTIES EXPORT_NAME ${name} VERIFY_INTERFACE_HEADER_SETS ON)
  file(GLOB headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/${ARG_HEADERS}/*.h")
  target_sources(Npu${name} PUBLIC
    FILE_SET HEADERS BASE_DIRS "${PROJECT_SOURCE_DIR}/include" FILES ${headers})
  target_link_libraries(Npu${name} PUBLIC ${ARG_LINK})
endfunction()
