#pragma once
#include <fancy/value.h>
namespace acme { value exported(); }
