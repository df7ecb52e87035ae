// A fault beneath C++ functions in every kind of scope, some of them inlined.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

#define INLINED inline __attribute__((always_inline))

volatile int *volatile nowhere;

namespace shop {
namespace {
INLINED void poke(int value) { *nowhere = value; }
}  // namespace

template <typename T>
struct Box {
  T value;
  INLINED void open() const { poke(value); }
};

class Till {
 public:
  __attribute__((noinline)) void ring(int amount);
  int total = 0;
};

void Till::ring(int amount) {
  Box<int>{amount}.open();
  total += amount;
}
}  // namespace shop

extern "C" void fault() {
  struct Clerk {
    __attribute__((noinline)) static int serve(int amount) {
      shop::Till till;
      till.ring(amount);
      return till.total;
    }
  };
  *nowhere = Clerk::serve(nowhere == nullptr);
}

// Gives the tables some bulk, from the standard library's templates.
extern "C" size_t tally(const char *text) {
  std::vector<std::string> words{text, "b", "a"};
  std::sort(words.begin(), words.end(), [](auto &a, auto &b) { return a.size() < b.size(); });
  std::map<std::string, int> counts;
  for (auto &word : words) counts[word]++;
  return counts.size();
}
