#pragma once
#include <json/json.h>  // expect: external-include subject=json/json.h
