#pragma once
#ifdef ACME_TINY
#include <algorithm>
#else
#include <map>
inline int smaller(int a, int b) { return std::min(a, b); }
#endif
