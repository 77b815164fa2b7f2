# The development build, run by cmake-js. Sources and flags come from tools/build/recipe.ts.
cmake_minimum_required(VERSION 3.18)
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  unset(CMAKE_CXX_COMPILER_LAUNCHER CACHE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "" CACHE STRING "")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The first macOS with C++'s polymorphic allocators.
set(CMAKE_OSX_DEPLOYMENT_TARGET 14.0 CACHE STRING "")
project(scoria CXX)
option(SANITIZE "Build with AddressSanitizer and UBSan" OFF)

foreach(part sources includes compile link)
  execute_process(COMMAND node tools/run.js recipe ${part} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                  OUTPUT_VARIABLE words RESULT_VARIABLE status)
  if(status)
    message(FATAL_ERROR "Could not read the addon's ${part}")
  endif()
  separate_arguments(${part} UNIX_COMMAND "${words}")
endforeach()

add_library(scoria SHARED ${sources} ${CMAKE_JS_SRC})
set_target_properties(scoria PROPERTIES PREFIX "" SUFFIX ".node")
target_include_directories(scoria PRIVATE native)
target_include_directories(scoria SYSTEM PRIVATE ${includes})
target_compile_options(scoria PRIVATE ${compile})
target_link_libraries(scoria PRIVATE ${link} ${CMAKE_JS_LIB})

if(MSVC)
  # The recipe chooses the C runtime, and cmake-js leaves Node's import library for the project to make.
  set_target_properties(scoria PROPERTIES MSVC_RUNTIME_LIBRARY "")
  execute_process(COMMAND "${CMAKE_AR}" "/def:${CMAKE_JS_NODELIB_DEF}" "/out:${CMAKE_JS_NODELIB_TARGET}"
                          ${CMAKE_STATIC_LINKER_FLAGS})
endif()

if(SANITIZE)
  target_compile_options(scoria PRIVATE -g -O1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all)
  # GCC's null checks stop node-addon-api's templates from compiling, and glslang has no RTTI to check against.
  target_compile_options(scoria PRIVATE -fno-sanitize=vptr,null,nonnull-attribute,returns-nonnull-attribute)
  target_link_options(scoria PRIVATE -fsanitize=address,undefined)
endif()
