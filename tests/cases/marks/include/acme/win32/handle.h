#pragma once
// status: backend
#include <Windows.h>
