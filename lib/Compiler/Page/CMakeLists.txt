# Makes Page.inc, the report's page as one C++ string. Without D3 the string is
# empty, and asking for a page is an error that says so.

find_file(NPU_D3 d3.min.js PATHS /usr/share/nodejs /usr/local/lib/node_modules
  PATH_SUFFIXES d3/dist NO_CMAKE_FIND_ROOT_PATH DOC "D3 5, as one script")
if(NPU_D3)
  cmake_path(GET NPU_D3 PARENT_PATH d3_folder)
  find_file(NPU_D3_LICENSE NAMES LICENSE copyright PATHS "${d3_folder}/.." /usr/share/doc/node-d3
    NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH DOC "The licence of NPU_D3, which each page carries")
endif()

set(d3_files "")
if(NPU_D3 AND NPU_D3_LICENSE)
  set(d3_files "${NPU_D3}" "${NPU_D3_LICENSE}")
else()
  message(WARNING "HTML reports need D3: install node-d3 on Debian and Ubuntu, or set NPU_D3 to "
                  "d3.min.js and NPU_D3_LICENSE to its licence. The rest builds without it.")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.html *.css *.js)
add_custom_command(OUTPUT Page.inc
  COMMAND "${CMAKE_COMMAND}" "-DD3_FILES=${d3_files}" -P "${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake"
  DEPENDS Embed.cmake ${sources} ${d3_files}
  VERBATIM)
add_custom_target(npu-page DEPENDS Page.inc)
