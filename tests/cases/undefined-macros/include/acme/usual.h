#pragma once
inline long usual(long x) { return __builtin_expect(x, 1) + ; }  // expect: compile-error subject=usual
