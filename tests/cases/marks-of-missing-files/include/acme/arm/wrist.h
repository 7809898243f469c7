#pragma once
#include <acme/arm/joint.h>  // expect: unshipped-include subject=acme/arm/joint.h
