#pragma once
#include <acme/macros.h>
namespace acme {
ACME_ERROR(Timeout);
ACME_HANDLE(Socket)
}
