#pragma once
#include <acme/base.h>
namespace acme::vec {
constexpr bool use_wide = detail::wide;  // expect: compile-error subject=acme::vec::detail::wide message=cycle affected=acme/base.h
}
