// A user's files, built into an executable that calls the stand-in runtime.
#pragma once

#include "cuda/capture/capture.h"
#include "cuda/capture/shim/protocol.h"

typedef struct {
    char *path;      // as the user would name it
    char *full_path; // as the executable's line table does
    Blob *source;
    Blob *ptx;      // for a .cu file on the command line
    Module *module; // of the PTX, once a kernel has been needed
} SourceFile;

typedef struct {
    Site site;
    HostLine line;
} KnownSite;

typedef struct {
    int descriptor;         // open, and gone from the file system
    LIST(SourceFile) files; // those on the command line, in order, and then headers as they come up
    LIST(KnownSite) sites;
} Executable;

Executable *executable_build(const CaptureOptions *options, Error *error);
void executable_free(Executable *program); // NULL is fine

// These pointers hold until a file is added. The second reads a header that is new, and gives NULL for a library's and
// for nvcc's own files, which are gone by now.
SourceFile *executable_add_file(Executable *program, const char *path, Error *error);
const SourceFile *executable_file(Executable *program, const char *path);

// The innermost line of the user's own code at a site. Slow the first time for each.
HostLine executable_line(Executable *program, const Site *site);
