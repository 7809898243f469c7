cmake_minimum_required(VERSION 3.18)
project(shapes VERSION 1.0.0 LANGUAGES CXX)

add_library(shapes src/polygon.cpp)
target_include_directories(shapes PUBLIC include)

install(TARGETS shapes)
install(DIRECTORY include/ DESTINATION include PATTERN "detail" EXCLUDE)
