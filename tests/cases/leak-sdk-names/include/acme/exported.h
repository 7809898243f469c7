#pragma once
#define ACME_API __declspec(dllexport)
ACME_API void start();  // expect: backend-type subject=__declspec backend=windows
