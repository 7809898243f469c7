"""What CMake itself defines: its commands, its modules, and the variables of a user's project."""

import re

COMMANDS = re.compile(
    r"""add_(?:compile_(?:definitions|options)|custom_(?:command|target)|definitions|dependencies
             |executable|library|link_options|subdirectory|test)
      | cmake_(?:file_api|host_system_information|instrumentation|language|minimum_required
             |parse_arguments|path|pkg_config|policy)
      | get_(?:(?:cmake_|directory_|source_file_|target_|test_)?property|filename_component)
      | set_(?:(?:directory|source_files|target|tests)_properties|property)
      | target_(?:compile_(?:definitions|features|options)|include_directories|sources
             |link_(?:directories|libraries|options)|precompile_headers)
      | find_(?:file|library|package|path|program) | enable_(?:language|testing)
      | include(?:_directories|_external_msproject|_guard|_regular_expression)?
      | install(?:_files|_programs|_targets)? | link_(?:directories|libraries)
      | try_(?:compile|run) | variable_(?:requires|watch) | remove(?:_definitions)?
      | aux_source_directory | build_command | configure_file | create_test_sourcelist
      | define_property | exec_program | execute_process | export | file | fltk_wrap_ui | list
      | load_cache | make_directory | mark_as_advanced | math | message | option | project
      | qt_wrap_(?:cpp|ui) | separate_arguments | set | site_name | source_group | string
      | subdirs | unset | write_file""",
    re.VERBOSE,
)
HARMLESS = re.compile(
    r"""cmake_(?:policy|minimum_required) | include_guard | mark_as_advanced | message
      | add_(?:dependencies|custom_\w+|feature_info) | enable_\w+ | define_property
      | set_package_properties | find_package_message | cmake_(?:push|pop|reset)_check_state""",
    re.VERBOSE,
)
"""Commands that change nothing that a user's compiler or linker is told."""
MODULES = re.compile(
    r"""(?:CMake|Check|CPack|CTest|FindPackage|Test|Write)\w* | FeatureSummary | GNUInstallDirs
      | SelectLibraryConfigurations | GenerateExportHeader | GoogleTest | ProcessorCount
      | FetchContent | ExternalProject""",
    re.VERBOSE,
)
"""Modules that define commands, and no target."""
SELF_CONTAINED = frozenset(
    {"Threads", "OpenMP", "ZLIB", "BZip2", "LibLZMA", "EXPAT", "Iconv", "SQLite3", "PkgConfig"}
)
"""Packages that CMake's own modules find, and that define only targets in their own namespace."""

_SYSTEMS = {
    "Linux": ("UNIX LINUX CMAKE_COMPILER_IS_GNUCC CMAKE_COMPILER_IS_GNUCXX", "GNU", "12", ".so"),
    "Darwin": ("UNIX APPLE", "AppleClang", "15", ".dylib"),
    "Windows": ("WIN32 MSVC", "MSVC", "19.40", ".dll"),
}


def project_variables(system: str, machine: str) -> dict[str, str]:
    """The variables of a release build of a C and C++ project, for `system` on `machine`."""
    marks, compiler, version, suffix = _SYSTEMS[system]
    is_windows = system == "Windows"
    values = {
        "VERSION": "3.28.0",
        "MAJOR_VERSION": "3",
        "MINOR_VERSION": "28",
        "PATCH_VERSION": "0",
        "MINIMUM_REQUIRED_VERSION": "3.16",
        "BUILD_TYPE": "Release",
        "SYSTEM_NAME": system,
        "SYSTEM": system,
        "HOST_SYSTEM_NAME": system,
        "SYSTEM_PROCESSOR": machine,
        "SIZEOF_VOID_P": "4" if re.fullmatch(r"i\d86|armv7\w*|win32", machine) else "8",
        "LIBRARY_ARCHITECTURE": f"{machine}-linux-gnu" if system == "Linux" else "",
        "DL_LIBS": "dl" if system == "Linux" else "",
        "SHARED_LIBRARY_PREFIX": "" if is_windows else "lib",
        "STATIC_LIBRARY_PREFIX": "" if is_windows else "lib",
        "SHARED_LIBRARY_SUFFIX": suffix,
        "STATIC_LIBRARY_SUFFIX": ".lib" if is_windows else ".a",
    }
    for language in ("C", "CXX"):
        values[f"{language}_COMPILER_LOADED"] = "1"
        values[f"{language}_COMPILER_ID"] = compiler
        values[f"{language}_COMPILER_VERSION"] = version
    return dict.fromkeys(marks.split(), "1") | {f"CMAKE_{k}": text for k, text in values.items()}


USERS_OWN = (
    *("PROJECT_NAME", "PROJECT_SOURCE_DIR", "PROJECT_BINARY_DIR", "CMAKE_PROJECT_NAME"),
    *("CMAKE_SOURCE_DIR", "CMAKE_BINARY_DIR", "CMAKE_CURRENT_SOURCE_DIR", "CMAKE_ROOT"),
    *("CMAKE_CURRENT_BINARY_DIR", "CMAKE_INSTALL_PREFIX", "CMAKE_PREFIX_PATH", "CMAKE_COMMAND"),
    *("CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER", "CMAKE_CXX_COMPILE_FEATURES", "CMAKE_GENERATOR"),
)
"""Variables that every project has, with values that differ from one to the next."""
