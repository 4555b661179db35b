# Lets LeakSanitizer check programs that use OpenGL, with nothing suppressed.
if(GRIDLENS_SANITIZE)
  target_sources(gridlens_cli INTERFACE "${CMAKE_CURRENT_LIST_DIR}/keep_libraries_loaded.c")
endif()
