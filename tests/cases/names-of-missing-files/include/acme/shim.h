#pragma once
#include <Activity.h>  // expect: unshipped-include subject=Activity.h
acme::Activity current();
