#pragma once
#define ACME_ATOMICS
#include <intrin.h>  // expect: backend-include subject=intrin.h backend=windows affected=acme/atomics.h,acme/counter.h
