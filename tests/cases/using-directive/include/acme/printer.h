#pragma once
#include <acme/core.h>
namespace std {
using core::Size;
}
