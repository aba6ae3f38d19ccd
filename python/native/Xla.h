//===- Xla.h - Running tk's programs as XLA's custom calls --------*- C -*-===//
//
// A custom call holds the text of its program, and nothing that belongs to one
// process. So it may be cached on disk or exported.
//
//===----------------------------------------------------------------------===//

#ifndef TK_PYTHON_XLA_H
#define TK_PYTHON_XLA_H

#include "XlaABI.h"

#include "tk/CInterface.h"

typedef enum XlaTarget { kXlaCpu, kXlaCuda } XlaTarget;

/// XlaHandler.c. Each serves both stages: instantiating, and executing.
XlaError *handleXlaCallOnCpu(XlaCall *call);
XlaError *handleXlaCallOnCuda(XlaCall *call);

/// XlaPrograms.c. The first time that it meets a program, this takes the GIL
/// and has it compiled. Null if that fails.
const TkFunction *findXlaFunction(XlaString program, XlaTarget target,
                                  TkError *error);

/// XlaThreads.c. The context is good for as long as the call.
void useXlaThreads(TkContext *context, XlaCall *call);

#endif // TK_PYTHON_XLA_H
