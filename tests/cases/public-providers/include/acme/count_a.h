#pragma once
inline int swap_in(int* p) { return *p; }
struct Count {};
