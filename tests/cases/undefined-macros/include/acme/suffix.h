#pragma once
void stop() ACME_NOEXCEPT;  // expect: not-self-contained subject=ACME_NOEXCEPT
