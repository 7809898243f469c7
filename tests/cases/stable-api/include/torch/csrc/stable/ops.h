#pragma once
int stable_add(int a, int b);
