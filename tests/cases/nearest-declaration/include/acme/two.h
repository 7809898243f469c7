#pragma once
inline float two() { return from_bits(2); }  // expect: not-self-contained subject=from_bits help=acme/bits.h
