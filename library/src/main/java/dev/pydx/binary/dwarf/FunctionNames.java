package dev.pydx.binary.dwarf;

import org.jspecify.annotations.Nullable;

/** Finds the name of a function, which is seldom on the entry that holds its code. */
final class FunctionNames {
  private static final int MAX_REFERENCES = 16;
  private static final int MAX_SCOPES = 64;

  // DWARF 5, section 7.12, and the registry of languages at dwarfstd.org.
  private static final int C89 = 0x01;
  private static final int C = 0x02;
  private static final int C99 = 0x0c;
  private static final int RUST = 0x1c;
  private static final int C11 = 0x1d;
  private static final int C17 = 0x2c;

  private FunctionNames() {}

  /** The mangled name of a C++ function that has one; otherwise the name with its scopes. */
  static @Nullable String of(Entry function) {
    Entry entry = function;
    Entry declaration = function;
    String name = null;
    for (int i = 0; entry != null && i < MAX_REFERENCES; i++) {
      // Rust's linkage names end in a hash, and C's are the aliases that libraries use inside.
      String linkageName = language(entry) == RUST ? null : entry.text(Attribute.LINKAGE_NAME);
      if (linkageName != null && linkageName.startsWith("_Z")) {
        return linkageName;
      }
      name = name == null ? entry.text(Attribute.NAME) : name;
      declaration = entry;
      entry =
          entry.follow(
              entry.has(Attribute.ABSTRACT_ORIGIN)
                  ? Attribute.ABSTRACT_ORIGIN
                  : Attribute.SPECIFICATION);
    }
    return name == null || isC(language(declaration)) ? name : scopes(declaration) + name;
  }

  private static long language(Entry entry) {
    return entry.unit().root().number(Attribute.LANGUAGE);
  }

  private static boolean isC(long language) {
    return language == C89
        || language == C
        || language == C99
        || language == C11
        || language == C17;
  }

  /** Entries do not point to their parents, so this descends from the root to the declaration. */
  private static String scopes(Entry declaration) {
    StringBuilder scopes = new StringBuilder();
    Unit unit = declaration.unit();
    Entry entry = unit.firstEntry();
    for (int depth = 0; depth < MAX_SCOPES; depth++) {
      long parent = entry.offset();
      while (entry.offset() < declaration.offset() && entry.tag() != Tag.END) {
        parent = entry.offset();
        entry.nextSibling();
      }
      if (entry.offset() <= declaration.offset() || parent >= declaration.offset()) {
        break;
      }
      entry = new Entry(unit, parent);
      String scope = scopeName(entry);
      if (scope != null) {
        scopes.append(scope).append("::");
      }
      entry.next();
    }
    return scopes.toString();
  }

  private static @Nullable String scopeName(Entry scope) {
    return switch (scope.tag()) {
      case Tag.NAMESPACE ->
          scope.has(Attribute.NAME) ? scope.text(Attribute.NAME) : "(anonymous namespace)";
      case Tag.CLASS, Tag.STRUCTURE, Tag.UNION, Tag.MODULE, Tag.SUBPROGRAM ->
          scope.text(Attribute.NAME);
      default -> null;
    };
  }
}
