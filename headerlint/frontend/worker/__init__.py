"""Compiler processes that use only the public interface of libclang."""
