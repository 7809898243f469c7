#pragma once
#include <acme/detail/used.h>
#include <tinyfmt/used.h>
