#pragma once
#ifndef ACME_NARROW
#define ACME_LANES(name) inline int name() { return 8; }
#define ACME_FAST static
#endif
