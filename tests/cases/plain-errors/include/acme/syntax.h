#pragma once
namespace acme {
struct Broken { int a }  // expect: compile-error subject=acme::Broken
struct Next { Broken b; };
}
