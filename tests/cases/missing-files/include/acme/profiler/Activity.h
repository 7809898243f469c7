#pragma once
struct Activity {};
