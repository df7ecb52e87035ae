// Crashes in a function whose name needs demangling.
namespace grid {
template <class T> struct Cell {
  __attribute__((noinline)) void operator+=(T value) const { *place = value; }
  volatile T *place;
};
} // namespace grid

extern "C" void crash() { grid::Cell<long>{nullptr} += 1; }
