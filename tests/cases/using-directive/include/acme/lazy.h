#pragma once
namespace std {}
using namespace std;
