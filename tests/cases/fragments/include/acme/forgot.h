#pragma once
Shape shape();  // expect: not-self-contained subject=Shape
