#pragma once
#if ACME_AT_LEAST(2)  // expect: not-self-contained subject=ACME_AT_LEAST
#endif
