#pragma once
#include <acme/half.h>
template <class T> struct std::is_scalar<acme::Box<T>> : std::true_type {};  // expect: std-specialization subject=std::is_scalar
