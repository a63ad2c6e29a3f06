# A project of its own, which uses an installed Posed. See docs/client-library.md.

cmake_minimum_required(VERSION 3.25)
project(walk_and_jump LANGUAGES CXX)

find_package(posed 0.1 CONFIG REQUIRED)

add_executable(walk_and_jump walk_and_jump.cc)
target_link_libraries(walk_and_jump PRIVATE posed::client)
