"""The user's own compilers: running one, reading what it says, and sharing compiles among headers.

`process` runs a program, `compiler` knows one compiler's options, and `messages` reads its output.
`batches` plans which headers may share a compile, and `sifting` finds those that fail.
"""
