#pragma once
#if defined(__x86_64__)
inline int cycles() { return 1; }
#else
#error "unsupported processor"  // expect: compile-error [aarch64] subject=#error backend=x86
#endif
