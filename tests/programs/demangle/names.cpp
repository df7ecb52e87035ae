// Makes the compiler emit a symbol for each construct of the mangling that libraries use.
#include <algorithm>
#include <array>
#include <compare>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <typeinfo>
#include <variant>
#include <vector>

namespace shapes {
inline namespace v2 {
enum class Color { red = -1, green = 7 };

struct Base {
  virtual ~Base() {}
  virtual Base *clone() const { return nullptr; }
  int field = 0;
};
struct Left : virtual Base {
  Left(int) {}
};
struct Other {
  virtual void run() {}
};
struct [[gnu::abi_tag("tagged")]] Derived : Other, Left {
  using Left::Left;
  Derived *clone() const override { return nullptr; }
  void method() const volatile && noexcept {}
  int plain(int) { return 0; }
  int constant(int) const { return 0; }
  template <class T> operator T *() const { return nullptr; }
  explicit operator bool() const { return true; }
  auto operator<=>(const Derived &) const { return 0 <=> 0; }
  template <class T> bool operator<(T) const { return true; }
  template <class T> void operator<<(T) {}
  void operator()(int, ...) {}
  void operator[](char16_t) {}
  void operator->*(char8_t) {}
  static void *operator new[](std::size_t size) { return ::operator new(size); }
  static void operator delete[](void *block) { ::operator delete(block); }
};
} // namespace v2
} // namespace shapes
using namespace shapes;

namespace {
struct Hidden {
  struct {
    void unnamed() {}
  } member;
};
} // namespace

typedef float Lanes __attribute__((vector_size(16)));
thread_local std::string perThread = "x";
auto [left, right] = std::pair(1, 2);
unsigned long long operator""_km(unsigned long long n) { return n; }
void declarators(void (*(*)(int))(char), int (&)[3][4], int (Derived::*)(int) const, int Base::*,
                 void (*const *)() noexcept, const char *const (*)[2], int (&(*)(long))[5],
                 void (Derived::*&&)() &&, char *__restrict *) {}
void scalars(Lanes, __int128, unsigned __int128, long double, __float128, _Complex double, wchar_t,
             char32_t, signed char, decltype(nullptr)) {}

template <class... T> void pack(T &&...) {}
template <class... T> void pairs(std::pair<T, const T *>...) {}
template <class T> void (*returnsPointer(T))(T) { return nullptr; }
template <class T, int N> T (&returnsArray(const T &, T (&array)[N]))[N] { return array; }
template <class T> void requalified(const T &) {}
template <template <class...> class C, class T> void container(C<T> &) {}
template <auto... V> void values() {}
template <int N> void arithmetic(std::array<int, (N + 1) * -N / (N > 2 ? 1 : -2) % 7 + 8> *) {}
template <class T> auto sum(T a, T b) -> decltype(a + b) { return a + b; }
template <class T> auto members(T t) -> decltype(t.size(), t[0], &t, !t.empty(), ++t[0], t[0]--) { return 0; }
template <class T> auto casts(T t) -> decltype(static_cast<long>(t) + T(t) + T{} + sizeof(T) + sizeof t) { return 0; }
template <class T> auto creates(T t) -> decltype(new T(t)) { return nullptr; }
template <class... T> auto folds(T... t) -> decltype((t + ...) + (0 * ... * t)) { return 0; }
template <class... T> auto counts(T... t) -> std::array<int, sizeof...(T)> { return {t...}; }
template <class... T> auto calls(T... t) -> decltype(pack(t...)) {}
template <class T> std::enable_if_t<std::is_class<T>::value && !std::is_enum_v<T>> constrained(T) {}
template <class T> typename T::value_type dependent(T) { return {}; }

inline int locals(int seed = [] { return 1; }()) {
  static std::string once = "guarded";
  struct Local {
    static int get() { return 1; }
  };
  auto generic = [](auto a, auto &&...rest) mutable { return a + int(sizeof...(rest)); };
  std::function<int(int)> wrapped = [&](int n) { return n + seed; };
  return Local::get() + generic(1, 2.0, 'c') + wrapped(2);
}

const char *use() {
  Derived derived(1);
  int numbers[3] = {};
  std::vector<int> vector(1);
  std::map<std::string, std::variant<int, std::tuple<char, double>>> map;
  map["key"] = 1;
  std::sort(vector.begin(), vector.end(), [](int a, int b) { return a > b; });
  std::make_shared<Left>(1);
  std::move(derived).method();
  (void)static_cast<char *>(derived), (void)bool(derived), (void)(derived <=> derived);
  derived.operator<(1), derived << 2, derived(1, 2), derived[u'x'], derived->*u8'x';
  Derived::operator delete[](Derived::operator new[](1));
  Hidden().member.unnamed();
  pack(), pack(1, derived, "text"), pairs(std::pair<int, const int *>(), std::pair<char, const char *>());
  returnsPointer(1), returnsArray(1, numbers), requalified<const int>(1), requalified("text");
  container(vector);
  values<1, -2L, 3U, 4ULL, 'c', true, Color::red, &Derived::plain, &Derived::constant, &Base::field>();
  values<&scalars, short(5)>();
  arithmetic<3>(nullptr), sum(1, 2), members(vector), casts(1), creates(1), folds(1, 2), counts(1, 2);
  calls(1, 'c'), constrained(vector), dependent(vector), locals();
  return typeid(map).name();
}
