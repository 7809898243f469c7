#pragma once
struct Unit {};
