# Stops unless the C++ compiler can build the project's sources and headers.

block()
  set(needed "npu needs GCC 16 or Clang 22")
  set(version "${CMAKE_CXX_COMPILER_VERSION}")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND version VERSION_LESS 16)
    message(FATAL_ERROR "${needed}, but the C++ compiler is GCC ${version}")
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    if(version VERSION_LESS 22)
      message(FATAL_ERROR "${needed}, but the C++ compiler is Clang ${version}")
    endif()
    # Clang takes its standard library from a GCC that it finds on the system.
    try_compile(has_library SOURCE_FROM_CONTENT library.cpp [[
      #include <version>
      #if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE < 16
      #error
      #endif
      int main() {}
    ]] NO_CACHE)
    if(NOT has_library)
      message(FATAL_ERROR "npu needs GCC 16's libstdc++; give Clang --gcc-install-dir")
    endif()
  endif()
endblock()
