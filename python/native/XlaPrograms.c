//===- XlaPrograms.c - From a custom call's text to its function ----------===//

#include "Native.h"
#include "Xla.h"

#include <stdatomic.h>

/// Lives as long as the process, as every library does.
typedef struct Program {
  const struct Program *next;
  const TkFunction *function;
  XlaTarget target;
  size_t length;
  char text[];
} Program;

/// Lists by length, which tells programs apart as well as a hash would. They
/// are read without a lock, and grow at their heads under the GIL.
enum { kLists = 1021 };
static const Program *_Atomic lists[kLists];

static const char *const targetNames[] = {[kXlaCpu] = "cpu",
                                          [kXlaCuda] = "cuda"};

/// Takes a program's text and a target, and returns a Function.
static PyObject *compileProgram;

static const TkFunction *addProgram(XlaString text, XlaTarget target) {
  OWNED PyObject *function =
      PyObject_CallFunction(compileProgram, "s#s", text.data,
                            (Py_ssize_t)text.length, targetNames[target]);
  if (!function)
    return NULL;
  Program *program = malloc(sizeof(Program) + text.length);
  if (!program) {
    PyErr_NoMemory();
    return NULL;
  }
  const Program *_Atomic *list = &lists[text.length % kLists];
  *program =
      (Program){*list, ((Function *)function)->entry, target, text.length};
  memcpy(program->text, text.data, text.length);
  *list = program;
  return program->function;
}

static void takeException(TkError *error) {
  OWNED PyObject *type = NULL;
  OWNED PyObject *value = NULL;
  OWNED PyObject *traceback = NULL;
  PyErr_Fetch(&type, &value, &traceback);
  OWNED PyObject *text = value ? PyObject_Str(value) : NULL;
  const char *message = text ? PyUnicode_AsUTF8AndSize(text, NULL) : NULL;
  PyErr_Clear();
  snprintf(error->message, sizeof error->message, "%s",
           message && *message ? message : "cannot compile a program of tk's");
}

const TkFunction *findXlaFunction(XlaString text, XlaTarget target,
                                  TkError *error) {
  for (const Program *program = lists[text.length % kLists]; program;
       program = program->next)
    if (program->target == target && program->length == text.length &&
        memcmp(program->text, text.data, text.length) == 0)
      return program->function;

  PyGILState_STATE state = PyGILState_Ensure();
  const TkFunction *function = addProgram(text, target);
  if (!function)
    takeException(error);
  PyGILState_Release(state);
  return function;
}

PyObject *connectXla(PyObject *module, PyObject *compile) {
  Py_XDECREF(compileProgram);
  compileProgram = Py_NewRef(compile);
  return Py_BuildValue("{sNsN}", targetNames[kXlaCpu],
                       PyCapsule_New(handleXlaCallOnCpu, NULL, NULL),
                       targetNames[kXlaCuda],
                       PyCapsule_New(handleXlaCallOnCuda, NULL, NULL));
}
