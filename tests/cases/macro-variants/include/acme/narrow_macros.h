#pragma once
#ifndef ACME_WIDE
#define ACME_LANES(name) inline int name() { return "four"; }
#define ACME_FAST inline
#endif
