package dev.pydx.binary.demangle;

/** An operator that a program can overload, or that is written like one (ABI section 5.1.5.3). */
record Operator(String symbol, int operands) {
  static Operator of(String code) {
    return switch (code) {
      case "ps" -> unary("+");
      case "ng" -> unary("-");
      case "ad" -> unary("&");
      case "de" -> unary("*");
      case "co" -> unary("~");
      case "nt" -> unary("!");
      case "pp" -> unary("++");
      case "mm" -> unary("--");
      case "nw" -> unary("new ");
      case "na" -> unary("new[] ");
      case "dl" -> unary("delete ");
      case "da" -> unary("delete[] ");
      case "aw" -> unary("co_await ");
      case "sz" -> unary("sizeof ");
      case "az" -> unary("alignof ");
      case "tw" -> unary("throw ");
      default -> new Operator(binary(code), 2);
    };
  }

  private static Operator unary(String symbol) {
    return new Operator(symbol, 1);
  }

  private static String binary(String code) {
    return switch (code) {
      case "pl" -> "+";
      case "mi" -> "-";
      case "ml" -> "*";
      case "dv" -> "/";
      case "rm" -> "%";
      case "an" -> "&";
      case "or" -> "|";
      case "eo" -> "^";
      case "ls" -> "<<";
      case "rs" -> ">>";
      case "aS" -> "=";
      case "pL" -> "+=";
      case "mI" -> "-=";
      case "mL" -> "*=";
      case "dV" -> "/=";
      case "rM" -> "%=";
      case "aN" -> "&=";
      case "oR" -> "|=";
      case "eO" -> "^=";
      case "lS" -> "<<=";
      case "rS" -> ">>=";
      case "eq" -> "==";
      case "ne" -> "!=";
      case "lt" -> "<";
      case "gt" -> ">";
      case "le" -> "<=";
      case "ge" -> ">=";
      case "ss" -> "<=>";
      case "aa" -> "&&";
      case "oo" -> "||";
      case "cm" -> ",";
      case "pm" -> "->*";
      case "pt" -> "->";
      case "ds" -> ".*";
      case "dt" -> ".";
      case "cl" -> "()";
      case "ix" -> "[]";
      default -> throw new UnreadableName();
    };
  }
}
