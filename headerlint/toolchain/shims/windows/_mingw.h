/* MinGW's COM interfaces carry no __declspec(uuid), so they need the __uuidof of MinGW's own that
   _MSC_VER turns off. _X86_ is a macro that MinGW's compiler would define. */
#if defined(__i386__) && !defined(_X86_)
#define _X86_ 1
#endif
#pragma push_macro("_MSC_VER")
#undef _MSC_VER
#include_next <_mingw.h>
#pragma pop_macro("_MSC_VER")
