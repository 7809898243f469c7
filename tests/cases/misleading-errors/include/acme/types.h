#pragma once
namespace acme {
using Index = int;
int device();
int total();
namespace data { struct Loader {}; }
}
typedef struct { int layout; } Record;
#define ACME_PUSH_WARNINGS(name)
