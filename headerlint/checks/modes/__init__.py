"""Further compiles of the clean headers, in the other modes that the package promises."""
