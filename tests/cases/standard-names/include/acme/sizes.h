#pragma once
size_t count();  // expect: not-self-contained subject=size_t help="<cstddef>`, `#include <cstdint>`, `#include <sys/types.h>`, `#include <cassert>"
std::uint16_t port();
ssize_t read_some();
inline void check(int x) { assert(x); }
