#pragma once
// IWYU pragma: private, include "third_party/acme/machine.h"
// IWYU pragma: friend "acme/repair/.*"
struct Gear {};
