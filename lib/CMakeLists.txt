# Each library uses only those before it.
add_subdirectory(Machine)
add_subdirectory(Runtime)
add_subdirectory(Simulator)
add_subdirectory(Planner)
add_subdirectory(Dialect)
add_subdirectory(Transforms)
add_subdirectory(Conversion)
add_subdirectory(Compiler)
