#pragma once
#include <acme/detail/belt.h>  // IWYU pragma: export
