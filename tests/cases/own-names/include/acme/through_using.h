#pragma once
compat::Colour paint();  // expect: not-self-contained subject=acme::Colour
