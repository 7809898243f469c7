#pragma once
int lanes(int = ACME_LANES);  // expect: not-self-contained subject=ACME_LANES help=acme/neon/float.h
