# Adds npu-test-depends, which builds what the tests run, and check-npu, which
# runs them. The tools still build where something that only tests need is
# missing.

find_package(GTest CONFIG QUIET)
find_program(NPU_FILECHECK FileCheck HINTS "${LLVM_TOOLS_BINARY_DIR}")
find_program(NPU_LIT NAMES lit llvm-lit HINTS "${LLVM_TOOLS_BINARY_DIR}")

# The first Python on the PATH is often not the one that has NumPy.
if(NOT NPU_TEST_PYTHON)
  find_program(NPU_PATH_PYTHON python3)
  foreach(python "${NPU_PATH_PYTHON}" /usr/bin/python3)
    execute_process(COMMAND "${python}" -c "import numpy" RESULT_VARIABLE status
                    OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
      set(NPU_TEST_PYTHON "${python}" CACHE FILEPATH "A Python with NumPy, for the tests")
      break()
    endif()
  endforeach()
endif()

set(missing "")
if(NOT TARGET GTest::gmock)
  list(APPEND missing "GoogleTest with GoogleMock (libgtest-dev, libgmock-dev)")
endif()
if(NOT NPU_FILECHECK OR NOT NPU_LIT)
  list(APPEND missing "FileCheck and lit (llvm-22-tools)")
endif()
if(NOT NPU_TEST_PYTHON)
  list(APPEND missing "Python 3 with NumPy (python3-numpy)")
endif()

if(missing)
  list(JOIN missing ", " missing)
  message(WARNING "The tests need ${missing}")
  add_custom_target(npu-test-depends
    COMMAND "${CMAKE_COMMAND}" -E echo "error: the tests need ${missing}"
    COMMAND "${CMAKE_COMMAND}" -E false
    VERBATIM)
else()
  add_custom_target(npu-test-depends)
  add_subdirectory(examples)
  add_subdirectory(unittests)
  add_subdirectory(test)
endif()

add_custom_target(check-npu COMMAND "${PROJECT_BINARY_DIR}/test/run-lit" USES_TERMINAL VERBATIM)
add_dependencies(check-npu npu-test-depends)
