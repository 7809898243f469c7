#pragma once
struct Keys {};
