#pragma once
#error "this header was retired"  // expect: compile-error subject=#error
