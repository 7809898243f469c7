#pragma once
#include <nlohmann/json.hpp>  // expect: external-include subject=nlohmann/json.hpp grouped=yes affected=acme/a.h,acme/io/b.h,acme/c.h
nlohmann::json load();
