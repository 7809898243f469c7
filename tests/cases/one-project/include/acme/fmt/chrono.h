#pragma once
#include <fmt/chrono.h>  // expect: external-include subject=fmt/chrono.h members=fmt/chrono.h,fmt/core.h affected=acme/fmt/chrono.h,acme/log.h
