#pragma once
#include <acme/macros.h>
ACME_NAMESPACE_BEGIN
struct Thing {};
ACME_NAMESPACE_END
