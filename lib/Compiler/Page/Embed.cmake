# Writes Page.inc: page.html as a string literal, with each {{file}} replaced by
# that file. D3_FILES is D3 and its licence, or empty.

cmake_minimum_required(VERSION 4.4)

set(page "")
if(D3_FILES)
  file(READ "${CMAKE_CURRENT_LIST_DIR}/page.html" page)
  string(REGEX MATCHALL "{{[a-z]+\\.(css|js)}}" marks "${page}")
  foreach(mark ${marks})
    string(REGEX REPLACE "[{}]" "" name "${mark}")
    file(READ "${CMAKE_CURRENT_LIST_DIR}/${name}" text)
    string(REPLACE "${mark}" "${text}" page "${page}")
  endforeach()

  list(POP_FRONT D3_FILES script license)
  file(READ "${script}" text)
  string(REPLACE "{{D3}}" "${text}" page "${page}")
  file(READ "${license}" text)
  string(REPLACE "&" "&amp;" text "${text}")
  string(REPLACE "<" "&lt;" text "${text}")
  string(REPLACE "{{D3 licence}}" "${text}" page "${page}")
endif()
file(WRITE Page.inc "R\"npu_page(${page})npu_page\"\n")
