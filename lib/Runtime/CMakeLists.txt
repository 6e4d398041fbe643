npu_add_library(Runtime
  Runtime.c
)

# Firmware compiles the runtime, and vendors' compilers are often old.
set_target_properties(NpuRuntime PROPERTIES C_STANDARD 99)
target_compile_options(NpuRuntime PRIVATE -pedantic-errors)
