#pragma once
#include <acme/core.h>
namespace acme {
using namespace core;
}
