#pragma once
#include <acme/detail/part.h>  // expect: compile-error subject=acme/detail/part.h help="<acme/all.h>"
