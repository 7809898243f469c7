#pragma once
#include <acme/config.h>
namespace acme { struct Widget {}; }
