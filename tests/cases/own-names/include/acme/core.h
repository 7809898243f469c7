#pragma once
namespace acme {
inline namespace v2 {
template <class T, int N = (1 > 0)> class Array {};
enum Colour { red, green = 2 };
enum class Mode : int { fast };
typedef void (*Callback)(int);
typedef struct { int x; } Point, *PointPtr;
constexpr int limit{3};
extern int counter;
template <class T> inline T clamp(T value) { return value; }
struct Base { struct Inner {}; };
}
namespace detail { struct Tag {}; }
}
namespace compat { using namespace acme; }
