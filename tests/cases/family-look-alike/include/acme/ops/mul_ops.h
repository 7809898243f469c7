#pragma once
void mul(Keys keys);
