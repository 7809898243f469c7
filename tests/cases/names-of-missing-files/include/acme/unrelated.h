#pragma once
namespace acme::net { Device open(); }  // expect: compile-error subject=Device
