# Finds MLIR 22 and the Clang beside it, where the user has named neither. It is
# included before project(). As a script (cmake -P) it prints MLIR_DIR.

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
  message(FATAL_ERROR "MLIR 22 was not found. Install it with its Clang:
  Debian, Ubuntu (apt.llvm.org):  apt-get install libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools clang-22 lld-22
  Homebrew:                       brew install llvm@22 lit
or set MLIR_DIR to the lib/cmake/mlir of your own build.")
endfunction()

npu_find_mlir(MLIR_DIR)
if(CMAKE_SCRIPT_MODE_FILE)
  execute_process(COMMAND "${CMAKE_COMMAND}" -E echo "${MLIR_DIR}")
  return()
endif()
set(MLIR_DIR "${MLIR_DIR}" CACHE PATH "The folder of MLIRConfig.cmake")

# MLIR's type identities depend on the compiler, so use the one that built it.
# CXX is only the last resort, since environments set it for other projects.
if(NOT CMAKE_CXX_COMPILER AND NOT CMAKE_TOOLCHAIN_FILE)
  get_filename_component(llvm_tools "${MLIR_DIR}/../../../bin" ABSOLUTE)
  find_program(NPU_CLANG NAMES clang clang-22 PATHS "${llvm_tools}" NO_DEFAULT_PATH)
  find_program(NPU_CLANGXX NAMES clang++ clang++-22 PATHS "${llvm_tools}" NO_DEFAULT_PATH)
  find_program(NPU_CLANG clang-22)
  find_program(NPU_CLANGXX clang++-22)
  if(NPU_CLANG AND NPU_CLANGXX)
    set(CMAKE_C_COMPILER "${NPU_CLANG}" CACHE FILEPATH "The C compiler")
    set(CMAKE_CXX_COMPILER "${NPU_CLANGXX}" CACHE FILEPATH "The C++ compiler")
    if(EXISTS "${llvm_tools}/ld.lld" AND NOT CMAKE_HOST_APPLE)
      foreach(kind EXE SHARED MODULE)
        set(CMAKE_${kind}_LINKER_FLAGS_INIT -fuse-ld=lld)
      endforeach()
    endif()
  elseif("$ENV{CXX}" STREQUAL "")
    message(FATAL_ERROR "Install Clang 22, or set CC and CXX to the compiler that built MLIR")
  endif()
endif()
