# Every check_NAME.c is enrolled, and compiled for the GPU too.
list_files(checks "${CMAKE_CURRENT_LIST_DIR}/check_")
file(GLOB check_files CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/check_*.c")
foreach(file IN LISTS check_files)
  get_filename_component(stem "${file}" NAME_WE)
  embed_ptx(checks/${stem}.ptx "${file}" -x cu -std=c++17)
endforeach()
