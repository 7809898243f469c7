#pragma once
#include <fmt/chrono.h>
#include <fmt/core.h>
