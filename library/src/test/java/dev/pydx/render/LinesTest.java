package dev.pydx.render;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class LinesTest {
  @Property(seed = "1")
  void noTextKeepsAControlCharacter(@ForAll String text) {
    assertThat(Lines.escape(text + "\033\n\u009b"))
        .doesNotContainPattern("[\\p{Cc}\\p{Cf}\\p{Cs}]");
  }
}
