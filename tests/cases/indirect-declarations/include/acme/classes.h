#pragma once
namespace acme { class Tree; class Leaf; }
