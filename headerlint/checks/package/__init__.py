"""The rules about a package's CMake and pkg-config files."""
