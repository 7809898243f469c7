#pragma once
#include <acme/a.h>
