#pragma once
void add(Keys keys);
