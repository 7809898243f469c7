#pragma once
#include <acme/log.h>
#define ACME_WARN(x) ACME_LOG(x)
