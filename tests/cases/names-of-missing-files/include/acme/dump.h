#pragma once
#include <fancy/value.h>  // expect: external-include subject=fancy/value.h affected=acme/dump.h,acme/export.h
namespace acme { using value = fancy::value; }
