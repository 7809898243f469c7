#pragma once
#include <cstddef>
#ifndef ACME_HAS_THREADS
#error "needs threads"  // expect: compile-error subject=#error
#endif
pthread_t spawn();
