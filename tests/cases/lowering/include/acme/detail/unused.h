#pragma once
size_t unused();  // expect: not-self-contained subject=size_t severity=note
