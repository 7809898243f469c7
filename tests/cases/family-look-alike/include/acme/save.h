#pragma once
void save(Keys keys);  // expect: not-self-contained subject=Keys grouped=no
