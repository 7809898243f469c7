#pragma once
Size bare();  // expect: compile-error subject=Size
