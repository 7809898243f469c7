#pragma once
#include <acme/gpu/steps.h>  // expect: unshipped-include subject=acme/gpu/steps.h
