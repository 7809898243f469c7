#pragma once
struct Axle { Gear gear; };  // status: fragment reason=acme/machine.h
