#pragma once
enum Colour {
#define COLOUR(name) name,
#include "colours.h"
#undef COLOUR
};
struct Palette {
#include "palette_members.h"
};
