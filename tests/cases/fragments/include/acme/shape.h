#pragma once
struct Shape {};
