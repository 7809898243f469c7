#pragma once
#include <acme/detail/config.h>  // expect: unshipped-include subject=acme/detail/config.h
constexpr int version = ACME_VERSION;
acme::detail::Config config(size_t index);
