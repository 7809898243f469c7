#pragma once
inline Shape orphan() { return {}; }  // expect: not-self-contained subject=Shape
