#pragma once
namespace acme {
Handle open();  // expect: not-self-contained subject=acme::Handle help="<acme/fallback.h>"
}
