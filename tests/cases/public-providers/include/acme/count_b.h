#pragma once
struct Count {};
inline int get(int* p) { return swap_in(p); }  // expect: compile-error subject=swap_in
