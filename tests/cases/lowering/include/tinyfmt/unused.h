#pragma once
FILE* source();  // expect: not-self-contained subject=FILE severity=note
