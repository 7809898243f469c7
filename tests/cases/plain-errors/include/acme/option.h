#pragma once
#ifdef ACME_EXPERIMENTAL
struct Trial {};
#endif
Trial* trial();  // expect: compile-error subject=Trial message=ACME_EXPERIMENTAL
