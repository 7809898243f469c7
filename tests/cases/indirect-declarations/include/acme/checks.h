#pragma once
#include <acme/errors.h>
namespace acme {
ACME_CHECK(Timeout)
}
