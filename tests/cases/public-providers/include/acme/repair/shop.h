#pragma once
Gear spare();  // expect: not-self-contained subject=Gear help=<acme/detail/gear.h>
