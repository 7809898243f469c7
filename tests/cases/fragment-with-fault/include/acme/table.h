#pragma once
struct Table { int rows() const; };
#include "table_inl.h"
#ifdef ACME_EXTRAS
#include "extras.inl.h"
#endif
