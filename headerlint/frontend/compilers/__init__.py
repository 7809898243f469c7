"""The user's own compilers: running one, and reading what it says.

`process` runs a program, `compiler` knows one compiler's options, and `messages` reads its output.
"""
