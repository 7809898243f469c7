"""Plans, runs and caches the compiles."""
