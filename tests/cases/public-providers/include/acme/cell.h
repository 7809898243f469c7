#pragma once
struct ACME_PACKED Cell { int x; };  // expect: not-self-contained subject=ACME_PACKED help=<acme/config.h>
