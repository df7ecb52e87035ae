package dev.pydx.binary.demangle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DemanglerTest {
  @Test
  void agreesWithCxxfiltOnEverySymbolOfLibstdcxx() throws IOException {
    List<String> symbols = symbols(libstdcxx());
    assertThat(symbols).hasSizeGreaterThan(5000);
    assertAgrees(symbols, Demangler::demangle);
    assertAgrees(symbols, Demangler::functionName, "--no-params");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-O0", "-O2"})
  void agreesWithCxxfiltOnEveryConstructOfTheLanguage(String level) throws IOException {
    List<String> symbols = symbols(program(level));
    assertAgrees(symbols, Demangler::demangle);
    assertAgrees(symbols, Demangler::functionName, "--no-params");
  }

  @Test
  void agreesWithCxxfiltOnTheNamesOfTypes() throws IOException {
    List<String> types =
        symbols(libstdcxx()).stream()
            .filter(symbol -> symbol.startsWith("_ZTS"))
            .map(symbol -> symbol.substring(4))
            .toList();
    assertThat(types).contains("St13runtime_error", "PKc");
    assertAgrees(types, Demangler::demangleType, "--types");
  }

  @Test
  void agreesWithCxxfiltOnBothManglingsOfRust() throws IOException {
    assertAgrees(rustSymbols(), Demangler::demangle);
    assertAgrees(rustSymbols(), Demangler::functionName);
  }

  @Test
  void dropsTheMarkOfATypeWithInternalLinkage() {
    assertThat(Demangler.demangleType("*N12_GLOBAL__N_15ErrorE"))
        .isEqualTo("(anonymous namespace)::Error");
  }

  @Test
  void keepsASymbolVersionInASignatureButNotInAName() {
    assertThat(Demangler.demangle("_ZdlPv@@GLIBCXX_3.4"))
        .isEqualTo("operator delete(void*)@@GLIBCXX_3.4");
    assertThat(Demangler.functionName("_ZdlPv@@GLIBCXX_3.4")).isEqualTo("operator delete");
  }

  /** Here c++filt 2.40 takes the argument of call_once; the header declares {@code _Callable&}. */
  @Test
  void bindsARepeatedParameterInTheFunctionThatRepeatsIt() {
    String lambda = "std::call_once<void (&)()>(std::once_flag&, void (&)())::{lambda()#1}";
    assertThat(
            Demangler.demangle(
                "_ZNSt9once_flag18_Prepare_executionC1IZSt9call_onceIRFvvEJEEvRS_OT_DpOT0_EUlvE_EERS6_"))
        .endsWith("_Prepare_execution<" + lambda + ">(" + lambda + "&)");
  }

  /** Here c++filt 2.40 names the constructor after the last identifier that it has seen. */
  @Test
  void namesAConstructorAfterItsClassWhenThatIsASubstitution() {
    assertThat(Demangler.functionName("_ZN3Box3defIZNS_C4EvEUlvE_EEvT_"))
        .isEqualTo("Box::def<Box::Box()::{lambda()#1}>");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "main",
        "i",
        "_Z",
        "_Z3fo",
        "_Z1fS0_",
        "_Z1fT_",
        "_Z1fv.",
        "_Z1fv!",
        "_ZN1a1bE_",
        "_Z99999999999f",
        "_ZGVbN2v_log2",
        "_Z1fIT_EvT_",
        "_RNvB_1a",
        "_RNvC1a",
        "_Runtime"
      })
  void givesBackWhatItCannotRead(String symbol) {
    assertThat(Demangler.demangle(symbol)).isEqualTo(symbol);
  }

  @Test
  void givesBackNamesThatNestOrGrowWithoutBound() {
    StringBuilder doubling = new StringBuilder("_Z1f1AIiE");
    for (int i = 0; i < 35; i++) {
      String last = "S" + Integer.toString(i, 36).toUpperCase(Locale.ROOT) + "_";
      doubling.append("S_I").append(last).append(last).append('E');
    }
    for (String symbol :
        List.of(
            doubling.toString(),
            "_Z1f" + "P".repeat(50_000) + "i",
            "_ZN" + "1a".repeat(20_000) + "Ev",
            "_Z1fI" + "J".repeat(50_000),
            "_Z1fIX" + "ng".repeat(20_000),
            "_Z" + "Z".repeat(50_000),
            "_Z" + "Th0_".repeat(10_000) + "1fv")) {
      assertThat(Demangler.demangle(symbol)).isSameAs(symbol);
    }
  }

  @Property(seed = "1", tries = 20_000)
  void neverFailsOnADamagedSymbol(@ForAll("damaged") String symbol) {
    assertThat(Demangler.demangle(symbol)).hasSizeLessThan(200_000);
    assertThat(Demangler.functionName(symbol)).hasSizeLessThan(200_000);
    assertThat(Demangler.demangleType(symbol.substring(2))).hasSizeLessThan(200_000);
  }

  @Provide
  Arbitrary<String> damaged() throws IOException {
    return Combinators.combine(
            Arbitraries.oneOf(
                Arbitraries.of(symbols(program("-O0"))), Arbitraries.of(rustSymbols())),
            Arbitraries.integers().between(0, 1000),
            Arbitraries.integers().between(0, 3),
            Arbitraries.strings().alpha().numeric().withChars("_.$EEEIST").ofMaxLength(3))
        .as((symbol, place, removed, inserted) -> {
          int at = 2 + place % (symbol.length() - 1);
          int end = Math.min(symbol.length(), at + removed);
          return symbol.substring(0, at) + inserted + symbol.substring(end);
        });
  }

  private static List<String> rustSymbols() throws IOException {
    return Files.readAllLines(Project.program("demangle/rust-symbols.txt"));
  }

  private static Path program(String level) {
    return Compiler.build("demangle/names.cpp", "names.o", "-std=c++20", "-c", level);
  }

  private static Path libstdcxx() {
    return Path.of(
        Command.of(Project.tool("g++"), "-print-file-name=libstdc++.a").output().strip());
  }

  private static List<String> symbols(Path file) {
    return Command.of(Project.tool("nm"), file)
        .output()
        .lines()
        .map(line -> line.substring(line.lastIndexOf(' ') + 1))
        .filter(symbol -> symbol.startsWith("_Z"))
        .distinct()
        .toList();
  }

  /** Where c++filt gives up there is nothing to compare, and that must stay rare. */
  private static void assertAgrees(
      List<String> symbols, UnaryOperator<String> demangler, String... options) throws IOException {
    Path list = Files.write(Project.scratch("symbols").resolve("list"), symbols);
    List<String> expected =
        Command.of(Project.tool("c++filt"), "--no-verbose", List.of(options), "@" + list)
            .output()
            .lines()
            .toList();
    int unknown = 0;
    for (int i = 0; i < symbols.size(); i++) {
      // c++filt leaves a stray comma where an empty pack starts a list or is inside one.
      String name = expected.get(i).replaceAll("([(<]|, )(, )+", "$1");
      if (name.equals(symbols.get(i))) {
        unknown++;
      } else {
        assertThat(demangler.apply(symbols.get(i))).as(symbols.get(i)).isEqualTo(name);
      }
    }
    assertThat(unknown).isLessThanOrEqualTo(symbols.size() / 100);
  }
}
