#pragma once
#include <acme/half.h>
template <> struct std::common_type<acme::Half, float> { using type = float; };
template <> struct std::is_error_code_enum<acme::Fault> : std::true_type {};
template <> struct std::tuple_size<acme::Half> : std::integral_constant<std::size_t, 1> {};
extern template class std::tuple<acme::Half>;
namespace acme::std {
template <class T> struct is_signed {};
template <> struct is_signed<Half> {};
}
