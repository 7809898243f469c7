#pragma once
namespace acme { struct Holder { Thing thing; }; }  // expect: not-self-contained subject=Thing help="<acme/thing.h>"
