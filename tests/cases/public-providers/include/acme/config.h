#pragma once
#include <acme/config/detail/defaults.h>
#ifdef __xlC__
#include <acme/config/a_compiler.h>
#endif
