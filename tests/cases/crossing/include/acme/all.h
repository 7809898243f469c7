#pragma once
#include <acme/copy.h>
