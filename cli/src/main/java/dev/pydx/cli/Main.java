package dev.pydx.cli;

/** The entry point. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    System.out.println("pydx " + Main.class.getPackage().getImplementationVersion());
  }
}
