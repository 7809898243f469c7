#pragma once
inline float one() { return from_bits(1); }  // expect: not-self-contained subject=from_bits help=tinyfp/casts.h severity=note
