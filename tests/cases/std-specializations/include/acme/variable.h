#pragma once
#include <acme/half.h>
template <> inline constexpr bool std::is_enum_v<acme::Half> = true;  // expect: std-specialization subject=std::is_enum_v
