#pragma once
// status: backend
#include <acme/handle.h>
