#pragma once
#include <acme/small.h>
inline Small<long> large;  // expect: compile-error subject=large message="too large"
