# Builds two of the examples against an installed voxpeak: cmake -B build && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(voxpeak_examples C)

find_package(voxpeak 1.1 REQUIRED)

add_executable(walk_peaks walk_peaks.c)
target_link_libraries(walk_peaks PRIVATE voxpeak::voxpeak)

add_executable(search_file search_file.c)
target_link_libraries(search_file PRIVATE voxpeak::io)
