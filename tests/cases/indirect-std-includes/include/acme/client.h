#pragma once
#include <acme/base.h>
struct Clock { int time(); };
inline uint64_t now(Clock c) { return c.time(); }
#ifdef ACME_OLD
std::auto_ptr<std::list<int>> old();
#endif
inline const char* text() { return "std::deque"; }
