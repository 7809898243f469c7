#pragma once
namespace third { Point origin(); }  // expect: compile-error subject=Point
