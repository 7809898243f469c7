#pragma once
acme::Colour border();  // expect: not-self-contained subject=acme::Colour help="Add `#include <acme/core.h>`"
#include <acme/all.h>
