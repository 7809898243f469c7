#pragma once
// status: unchecked reason=sanitizer/asan_interface.h
#include <sanitizer/asan_interface.h>
inline void poison(void* p) { __asan_poison_memory_region(p, 1); }
