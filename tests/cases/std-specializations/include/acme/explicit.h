#pragma once
#include <acme/half.h>
namespace std {
template <> struct is_signed<acme::Half> : true_type {};  // expect: std-specialization subject=std::is_signed
template <> struct make_unsigned<acme::Half> { using type = acme::Half; };
}
