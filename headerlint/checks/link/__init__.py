"""The rules about shipped libraries: the symbols that are needed, against those provided."""
