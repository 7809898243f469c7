#pragma once
namespace acme {
Array<int> make();  // expect: not-self-contained subject=acme::Array help="<acme/core.h>"
int colour = green;  // expect: not-self-contained subject=acme::green
int mode = int(Mode::fast);  // expect: not-self-contained subject=acme::Mode
void on(Callback callback);  // expect: not-self-contained subject=acme::Callback
void move(Point to);  // expect: not-self-contained subject=acme::Point declared=acme/core.h:8
int cells[limit];  // expect: not-self-contained subject=acme::limit
inline int next() { return clamp(1); }  // expect: not-self-contained subject=acme::clamp
struct Derived : Base {};  // expect: not-self-contained subject=acme::Base
void tag(detail::Tag);  // expect: not-self-contained subject=acme::detail::Tag
}
