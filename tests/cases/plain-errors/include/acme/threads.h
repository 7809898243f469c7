#pragma once
#include <cstddef>
#ifndef ACME_HAS_THREADS
#error "no threads here"  // expect: compile-error subject=#error
#endif
pthread_t spawn();
