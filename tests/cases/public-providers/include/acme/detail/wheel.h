#pragma once
struct Wheel { Gear gear; };  // expect: not-self-contained subject=Gear severity=note help=<acme/detail/gear.h>
