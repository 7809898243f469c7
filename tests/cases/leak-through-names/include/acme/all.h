#pragma once
#include <acme/trace.h>
