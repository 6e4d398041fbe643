npu_add_library(Machine
  Access.cpp
  Clock.cpp
  Target.cpp
  Timing.cpp
  Transfer.cpp
)
