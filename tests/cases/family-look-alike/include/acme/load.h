#pragma once
void load(Keys keys);  // expect: not-self-contained subject=Keys grouped=no
