#pragma once
#include "lua.h"  // expect: external-include subject=lua.h members=lauxlib.h,lua.h
#include "lauxlib.h"
#include <peat.h>  // expect: external-include subject=peat.h members=peat.h,peat_io.h
#include <peat_io.h>
