// C++ exceptions that nothing catches, and deaths that look like them.
#include "module.h"

#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace table {
struct Closed : std::exception {
  const char *what() const noexcept override { return "the table is closed"; }
};

struct BadRow : std::exception {
  explicit BadRow(int row) : text("row " + std::to_string(row) + " has too few columns") {}
  const char *what() const noexcept override { return text.c_str(); }
  std::string text;
};
}  // namespace table

static volatile size_t huge = size_t(1) << 60;
static char *volatile block;

FUNCTION(standard) { throw std::runtime_error("no header line"); }

FUNCTION(from_library) { return PyLong_FromLong(std::stoi("seven")); }

FUNCTION(constant_text) { throw table::Closed(); }

FUNCTION(member_text) { throw table::BadRow(12); }

FUNCTION(number) { throw 42; }

FUNCTION(in_thread) {
  std::thread([] { throw std::out_of_range("past the last row"); }).join();
  Py_RETURN_NONE;
}

FUNCTION(rethrown) {
  std::rethrow_exception(std::make_exception_ptr(std::domain_error("kept for later")));
}

FUNCTION(while_handling) {
  try {
    throw std::bad_alloc();
  } catch (const std::exception &) {
    throw std::logic_error("the second one");
  }
}

FUNCTION(no_memory) {
  block = new char[huge];
  Py_RETURN_NONE;
}

FUNCTION(too_long) { return PyLong_FromSize_t(std::vector<long>(huge * 8).size()); }

FUNCTION(caught_then_abort) {
  try {
    block = new char[huge];
  } catch (const std::bad_alloc &) {
    abort();
  }
  Py_RETURN_NONE;
}

FUNCTION(unjoined) {
  try {
    throw std::runtime_error("long since handled");
  } catch (const std::exception &) {
  }
  std::thread idle([] {});
  Py_RETURN_NONE;
}

FUNCTION(caught) {
  try {
    block = new char[huge];
  } catch (const std::bad_alloc &) {
  }
  Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
    ENTRY(standard),  ENTRY(from_library), ENTRY(constant_text),     ENTRY(member_text),
    ENTRY(number),    ENTRY(in_thread),    ENTRY(rethrown),          ENTRY(while_handling),
    ENTRY(no_memory), ENTRY(too_long),     ENTRY(caught_then_abort), ENTRY(unjoined),
    ENTRY(caught),    {nullptr}};

MODULE(throws, methods)
