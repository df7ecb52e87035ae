package dev.pydx.python;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceFileTest {
  @Property(seed = "1")
  void splitsLinesAtAnyKindOfNewline(@ForAll @Chars({'a', 'é', '\f', '\r', '\n'}) String text) {
    SourceFile file = new SourceFile(text.getBytes(UTF_8));
    List<String> lines = text.lines().toList();
    assertThat(file.line(lines.size() + 1, 1000)).isEmpty();
    for (int i = 0; i < lines.size(); i++) {
      assertThat(file.line(i + 1, 1000)).contains(lines.get(i));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "# -*- coding: latin_1 -*-, ISO-8859-1, é",
    "# coding=cp1251, windows-1251, я",
    "# coding: euc_jp, EUC-JP, 語",
    "# coding: utf-8-unix, UTF-8, 語",
    "# coding: no-such-thing, UTF-8, é",
    "# coding: -, UTF-8, é",
    "# coding:, UTF-8, é",
    "x = 'coding: latin-1', UTF-8, é"
  })
  void decodesAsTheCookieSays(String first, String charset, String text) {
    byte[] bytes = (first + "\n" + text).getBytes(Charset.forName(charset));
    assertThat(new SourceFile(bytes).line(2, 1000)).contains(text);
  }

  @Test
  void dropsTheByteOrderMark() {
    assertThat(new SourceFile("\ufeffpass".getBytes(UTF_8)).line(1, 1000)).contains("pass");
  }
}
