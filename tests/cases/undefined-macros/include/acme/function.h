#pragma once
ACME_API void start(int code);  // expect: not-self-contained subject=ACME_API
