#pragma once
#include <acme/half.h>
#define ACME_ARITHMETIC(T) template <> struct std::is_arithmetic<T> : std::true_type {};
ACME_ARITHMETIC(acme::Half)  // expect: std-specialization subject=std::is_arithmetic
