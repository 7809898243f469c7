#pragma once
namespace acme {
using Signature = void (acme::Index, int);  // expect: not-self-contained subject=acme::Index
}
