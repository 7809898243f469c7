#pragma once
#include <acme/narrow_macros.h>
// The macro is defined. It is its body that does not compile.
ACME_LANES(lanes) // expect: compile-error subject="" message="cannot initialize"
