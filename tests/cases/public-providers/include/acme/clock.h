#pragma once
Gear first();  // expect: not-self-contained subject=Gear help="<acme/machine.h>`, `#include <acme/drive.h>"
Belt second();
