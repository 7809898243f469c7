#pragma once
Gear first();  // expect: not-self-contained subject=Gear help=<acme/machine.h>
Belt second();  // expect: not-self-contained subject=Belt help=<acme/drive.h>
