#pragma once
namespace acme {
int counter = 0;
inline int broken() { return "text"; }
}
