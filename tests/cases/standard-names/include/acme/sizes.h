#pragma once
size_t count();  // expect: not-self-contained subject=size_t help="<cstddef>"
std::uint16_t port();  // expect: not-self-contained subject=std::uint16_t help="<cstdint>"
ssize_t read_some();  // expect: not-self-contained subject=ssize_t help="<sys/types.h>"
inline void check(int x) { assert(x); }  // expect: not-self-contained subject=assert help="<cassert>"
