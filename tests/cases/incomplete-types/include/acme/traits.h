#pragma once
#include <type_traits>
#include <acme/fwd.h>
constexpr bool empty = std::is_empty<acme::Node>::value;  // expect: not-self-contained subject=acme::Node
