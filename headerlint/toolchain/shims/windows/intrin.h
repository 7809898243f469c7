/* The compiler's intrin.h clashes with MinGW's windows.h and setjmp.h. It hands over to MinGW's
   own when it does not see _MSC_VER. */
#ifndef HEADERLINT_INTRIN_H
#define HEADERLINT_INTRIN_H

#pragma push_macro("_MSC_VER")
#undef _MSC_VER
/* MinGW declares this builtin with another type. */
#define __prefetch __mingw_prefetch
#include_next <intrin.h>
#undef __prefetch
#pragma pop_macro("_MSC_VER")

/* MSVC has these, and MinGW does not. */
#ifdef __cplusplus
extern "C" {
#endif
void __nop(void);
#ifdef __x86_64__
long long _div128(long long, long long, long long, long long *);
unsigned long long _udiv128(unsigned long long, unsigned long long, unsigned long long,
                            unsigned long long *);
#endif
#ifdef __cplusplus
}
#endif

#endif
