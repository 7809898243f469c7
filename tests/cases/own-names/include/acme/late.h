#pragma once
namespace acme { Colour background(); }  // expect: not-self-contained subject=acme::Colour help="Move the include"
#include <acme/core.h>
