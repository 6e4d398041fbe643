# npu_add_model(<name> <model.mlir> [<flag of npu-compile>...])
#
# Adds a library <name> with the compiled model, and <name>.h on its include path.
# The compiler is that of the package, unless NPU_COMPILE names another, as it must
# in a cross build.
function(npu_add_model name model)
  set(compiler "${NPU_COMPILE}")
  if(NOT compiler)
    set(compiler Npu::npu-compile)
  endif()
  get_filename_component(model "${model}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.model")
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(
    OUTPUT "${folder}/${name}.o" "${folder}/${name}.h"
    COMMAND ${compiler} "${model}" -o "${folder}/${name}.o" "--header=${folder}/${name}.h" ${ARGN}
    DEPENDS ${compiler} "${model}"
    VERBATIM)
  add_library(${name} STATIC "${folder}/${name}.o" "${folder}/${name}.h")
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${name} INTERFACE "${folder}")
  target_link_libraries(${name} PUBLIC Npu::Runtime $<$<BOOL:${UNIX}>:m>)
endfunction()
