#pragma once
namespace acme {
Array<int> make();  // expect: not-self-contained subject=acme::Array help="<acme/core.h>" declared=acme/core.h:4 members=acme::Array,acme::Base,acme::Callback,acme::Mode,acme::Point,acme::clamp,acme::detail::Tag,acme::green,acme::limit
int colour = green;
int mode = int(Mode::fast);
void on(Callback callback);
void move(Point to);
int cells[limit];
inline int next() { return clamp(1); }
struct Derived : Base {};
void tag(detail::Tag);
}
