# add_layer(FOLDER [LIBRARY...]): the C files in FOLDER become the library gridlens_NAME, where NAME is the folder's
# last part. It links to the layer that was added before it, and so to all the earlier ones.
function(add_layer folder)
  get_filename_component(name "${folder}" NAME)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.c")
  add_library(gridlens_${name} STATIC ${sources})
  get_property(layers GLOBAL PROPERTY layers)
  list(POP_BACK layers previous)
  target_link_libraries(gridlens_${name} PUBLIC ${previous} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY layers gridlens_${name})
endfunction()
