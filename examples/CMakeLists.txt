# Each is a project of its own, which finds the installed package. They are built
# here as well, for the linters.
add_subdirectory(classify)
add_subdirectory(descriptor_driver)
add_subdirectory(host_compiler)
