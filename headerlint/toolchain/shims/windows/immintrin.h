/* MSVC declares every intrinsic. Clang, when it sees _MSC_VER, declares only the enabled ones. */
#pragma push_macro("_MSC_VER")
#undef _MSC_VER
#include_next <immintrin.h>
#pragma pop_macro("_MSC_VER")
