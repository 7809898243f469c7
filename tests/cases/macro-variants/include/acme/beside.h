#pragma once
#include <acme/narrow_macros.h>
ACME_FAST int width() { return "wide"; } // expect: compile-error subject=width
