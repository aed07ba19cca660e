cmake_minimum_required(VERSION 3.20)
project(clseq_examples LANGUAGES C)

find_package(clseq 0.1 REQUIRED)

add_executable(translate translate.c)
target_link_libraries(translate PRIVATE clseq::clseq)

add_executable(train train.c)
target_link_libraries(train PRIVATE clseq::static)
