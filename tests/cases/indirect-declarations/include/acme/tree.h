#pragma once
namespace acme {
using Visitor = void (*)(Tree&);  // expect: not-self-contained subject=acme::Tree help=<acme/classes.h>
class Tree {};
}
