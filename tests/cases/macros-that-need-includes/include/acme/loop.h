#pragma once
struct acme_watcher {};
#ifdef _AIX
#include <acme/system.h>
#endif
