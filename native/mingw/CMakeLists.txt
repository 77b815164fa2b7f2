# Builds glslang and SPIRV-Tools for Windows with ZIG, for TARGET, from the unpacked SOURCES into LIBRARIES.
cmake_minimum_required(VERSION 3.19)
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_C_COMPILER "${ZIG}" cc -target ${TARGET})
set(CMAKE_CXX_COMPILER "${ZIG}" c++ -target ${TARGET})
# -c keeps CMake's probes from linking, for which Zig would first build a C++ runtime.
set(CMAKE_C_FLAGS "-c -g0 -w")
set(CMAKE_CXX_FLAGS "${CMAKE_C_FLAGS}")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_BUILD_TYPE MinSizeRel)
project(compiler C CXX)
set(CMAKE_CXX_CREATE_STATIC_LIBRARY "\"${ZIG}\" ar rcs <TARGET> <OBJECTS>")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${LIBRARIES}")

foreach(option ENABLE_OPT ENABLE_HLSL ENABLE_SPVREMAPPER ENABLE_GLSLANG_BINARIES BUILD_EXTERNAL SPIRV_WERROR)
  set(${option} OFF CACHE BOOL "")
endforeach()
set(SPIRV_SKIP_EXECUTABLES ON CACHE BOOL "")
file(GLOB SPIRV-Headers_SOURCE_DIR "${SOURCES}/spirv-headers-*")
file(GLOB tools "${SOURCES}/*SPIRV-Tools-*")
file(GLOB glslang "${SOURCES}/glslang-*")
add_subdirectory("${tools}" tools EXCLUDE_FROM_ALL)
add_subdirectory("${glslang}" glslang EXCLUDE_FROM_ALL)
add_custom_target(libraries ALL)
add_dependencies(libraries glslang SPIRV glslang-default-resource-limits SPIRV-Tools-opt)

# Otherwise most of the time goes to parsing these again for each of some 200 files.
target_precompile_headers(SPIRV-Tools-opt PRIVATE "${tools}/source/opt/pch_source_opt.h")
target_precompile_headers(SPIRV-Tools-static PRIVATE "${tools}/source/pch_source.h")
