#pragma once
#include <classes.h>  // expect: compile-error subject=classes.h help='"classes.h"'
