# Sets MLIR_DIR to MLIR 22's package, or checks the one that the user has named.
# As a script (cmake -P) it prints MLIR_DIR.

cmake_minimum_required(VERSION 4.4)

if(NOT MLIR_DIR AND NOT "$ENV{MLIR_DIR}" STREQUAL "")
  get_filename_component(MLIR_DIR "$ENV{MLIR_DIR}" ABSOLUTE)
endif()

function(npu_find_mlir result)
  set(folders "${MLIR_DIR}")
  if(NOT MLIR_DIR)
    foreach(tool llvm-config-22 llvm-config)
      execute_process(COMMAND ${tool} --prefix OUTPUT_VARIABLE prefix
                      OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
      list(APPEND prefixes ${prefix})
    endforeach()
    foreach(prefix ${CMAKE_PREFIX_PATH} ${prefixes} $ENV{CONDA_PREFIX}
                   /usr/lib/llvm-22 /usr/lib64/llvm22 /usr/local /usr
                   /opt/homebrew/opt/llvm@22 /opt/homebrew/opt/llvm
                   /usr/local/opt/llvm@22 /usr/local/opt/llvm)
      list(APPEND folders "${prefix}/lib/cmake/mlir" "${prefix}/lib64/cmake/mlir")
    endforeach()
  endif()
  foreach(folder ${folders})
    if(EXISTS "${folder}/MLIRConfigVersion.cmake")
      file(STRINGS "${folder}/MLIRConfigVersion.cmake" is_22 REGEX "PACKAGE_VERSION \"22\\.")
      if(is_22)
        set(${result} "${folder}" PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
  if(MLIR_DIR)
    message(FATAL_ERROR "MLIR_DIR is '${MLIR_DIR}', which is not the lib/cmake/mlir of MLIR 22")
  endif()
  message(FATAL_ERROR "MLIR 22 was not found. Install it:
  Debian, Ubuntu (apt.llvm.org):  apt-get install libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools lld-22
  Homebrew:                       brew install llvm@22 lit
or set MLIR_DIR to the lib/cmake/mlir of your own build.")
endfunction()

npu_find_mlir(MLIR_DIR)
if(CMAKE_SCRIPT_MODE_FILE)
  execute_process(COMMAND "${CMAKE_COMMAND}" -E echo "${MLIR_DIR}")
  return()
endif()
set(MLIR_DIR "${MLIR_DIR}" CACHE PATH "The folder of MLIRConfig.cmake")
