# In teaching order.
set(lessons
    vector-add grid-2d warps grid-stride launch-shape edge-guard flat-guard grid-rounded-down block-stride
    unused-dimension rows-and-columns swapped-twice row-stride channel-stride plane-stride pitch short-index coalescing
    column-major halo in-place-blur shared-tile barrier apron bank-conflicts histogram shared-bins dark-sky
    mirror)
foreach(lesson IN LISTS lessons)
  set(source "${CMAKE_CURRENT_LIST_DIR}/${lesson}.cu")
  embed("assets/lessons/${lesson}.cu" "${source}")
  embed_ptx("assets/lessons/${lesson}.mistake.ptx" "${source}" -lineinfo)
  embed_ptx("assets/lessons/${lesson}.fix.ptx" "${source}" -lineinfo -DFIXED)
  embed_ptx("assets/lessons/${lesson}.mistake.debug.ptx" "${source}" -G)
  embed_ptx("assets/lessons/${lesson}.fix.debug.ptx" "${source}" -G -DFIXED)
endforeach()
