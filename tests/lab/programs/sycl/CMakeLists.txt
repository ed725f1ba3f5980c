# Takes AdaptiveCpp's options, looks for what it looks for, and installs under its names.
cmake_minimum_required(VERSION 3.21)
project(sycl C CXX)
find_package(Boost REQUIRED COMPONENTS context fiber)
find_package(LLVM CONFIG REQUIRED)
find_path(CLANG_HEADERS clang/AST/ASTContext.h PATHS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED)
execute_process(COMMAND ${CLANG_EXECUTABLE_PATH} --version COMMAND_ERROR_IS_FATAL ANY)
find_library(HIP amdhip64 PATHS ${ROCM_PATH} PATH_SUFFIXES lib lib/${CMAKE_LIBRARY_ARCHITECTURE} NO_DEFAULT_PATH REQUIRED)

add_library(rt-backend-hip SHARED backend.c)
target_link_libraries(rt-backend-hip ${HIP})
install(TARGETS rt-backend-hip DESTINATION lib/hipSYCL)

add_executable(acpp-info main.c)
target_link_libraries(acpp-info rt-backend-hip)
set_target_properties(acpp-info PROPERTIES INSTALL_RPATH $ORIGIN/../lib/hipSYCL)
install(TARGETS acpp-info)

file(WRITE ${CMAKE_BINARY_DIR}/acpp "#!/bin/sh\necho AdaptiveCpp version: LLVM ${LLVM_VERSION_MAJOR}\n")
install(PROGRAMS ${CMAKE_BINARY_DIR}/acpp TYPE BIN)
