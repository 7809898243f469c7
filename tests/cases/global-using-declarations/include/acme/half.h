#pragma once
namespace acme { struct Half {}; Half sqrt(Half); }
using acme::sqrt;
