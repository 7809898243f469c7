#pragma once
struct Axle { Gear gear; };  // expect: not-self-contained subject=Gear help=<acme/detail/gear.h>
