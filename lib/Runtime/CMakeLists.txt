npu_add_library(Runtime
  Runtime.cpp
  TableBuilder.cpp
)
