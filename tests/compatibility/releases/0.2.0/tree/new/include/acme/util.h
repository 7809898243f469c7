#pragma once
namespace acme {
int twice(int x) { return 2 * x; }
}
using namespace acme;
#define min(a, b) ((a) < (b) ? (a) : (b))
