#pragma once
#include <inttypes.h>
#include <iostream>
