#pragma once
namespace acme::detail {}
#include <acme/half.h>
namespace acme::vec::detail { constexpr bool wide = true; }
