#pragma once
#include <nlohmann/json.hpp>  // expect: external-include subject=nlohmann/json.hpp
