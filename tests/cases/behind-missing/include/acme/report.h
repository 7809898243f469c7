#pragma once
#include <yaml-cpp/yaml.h>  // expect: external-include subject=yaml-cpp/yaml.h
namespace acme {
YAML::Node describe(int id);
void resize(Shape shape);  // expect: not-self-contained subject=acme::Shape
void wait(cuda::Event* event);  // expect: backend-type subject=acme::cuda::Event backend=cuda
}
