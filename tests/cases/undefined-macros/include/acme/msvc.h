#pragma once
#ifdef _WIN32
#define __builtin_expect(value, usual) (value)
#endif
