#pragma once
inline void relax() { __builtin_ia32_pause(); }  // expect: backend-type [aarch64] subject=__builtin_ia32_pause backend=x86
