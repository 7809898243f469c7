#pragma once
struct Lanes { __m256 value; };  // expect: backend-type [aarch64] subject=__m256 backend=x86 // expect: not-self-contained [nocuda] subject=__m256 help=immintrin.h
