package dev.pydx.python;

import dev.pydx.python.object.Structs;
import dev.pydx.target.LoadedModule;
import java.util.Optional;

/** A copy of CPython that was found in a module, and the way to its global variables. */
interface Locator {
  LoadedModule module();

  Optional<PythonVersion> version();

  boolean freeThreaded();

  /** The address of {@code _PyRuntime} if it is known without a layout, or else 0. */
  long runtime();

  /** The address of the type {@code type}. */
  long typeType();

  /** Where the variables are, supposing that the build has the layout of {@code structs}. */
  Optional<Globals> globals(Structs structs);
}
