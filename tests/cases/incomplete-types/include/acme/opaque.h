#pragma once
#include <acme/fwd.h>
constexpr auto size = sizeof(acme::Opaque);  // expect: compile-error subject=acme::Opaque
