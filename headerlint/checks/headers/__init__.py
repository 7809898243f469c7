"""The rules about what a sound header does to the code that includes it."""
