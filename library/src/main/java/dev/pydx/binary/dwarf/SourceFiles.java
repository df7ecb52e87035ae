package dev.pydx.binary.dwarf;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.Cursor;
import dev.pydx.binary.FormatException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The folders and files in the header of a line program (DWARF 5, section 6.2.4). */
final class SourceFiles {
  private static final int CONTENT_PATH = 1;
  private static final int CONTENT_FOLDER = 2;

  /** A name that is decoded only if it is asked for. */
  private record Name(int form, long value, long folder) {}

  private final Unit unit;
  private final Bytes section;
  private final List<Name> folders = new ArrayList<>();
  private final List<Name> files = new ArrayList<>();

  /** Before DWARF 5 both lists start at 1, and folder 0 is the unit's own. */
  private final int firstIndex;

  SourceFiles(Unit unit, Bytes section, Form form, Cursor in) {
    this.unit = unit;
    this.section = section;
    this.firstIndex = form.version() >= 5 ? 0 : 1;
    if (form.version() >= 5) {
      readDescribed(form, in, folders);
      readDescribed(form, in, files);
      return;
    }
    while (section.u8(in.position()) != 0) {
      folders.add(new Name(Form.STRING, form.read(Form.STRING, in), 0));
    }
    in.skip(1);
    while (section.u8(in.position()) != 0) {
      define(form, in);
    }
  }

  /** Adds a file in the encoding of DWARF 2 to 4: its name, folder, time and size. */
  void define(Form form, Cursor in) {
    files.add(new Name(Form.STRING, form.read(Form.STRING, in), in.uleb()));
    in.uleb();
    in.uleb();
  }

  private static void readDescribed(Form form, Cursor in, List<Name> into) {
    int[] contents = new int[in.u8()];
    int[] forms = new int[contents.length];
    for (int i = 0; i < contents.length; i++) {
      contents[i] = (int) in.uleb();
      forms[i] = (int) in.uleb();
    }
    for (long count = in.uleb(); count > 0; count--) {
      long start = in.position();
      int pathForm = 0;
      long path = 0;
      long folder = 0;
      for (int i = 0; i < contents.length; i++) {
        long value = form.read(forms[i], in);
        if (contents[i] == CONTENT_PATH) {
          pathForm = forms[i];
          path = value;
        } else if (contents[i] == CONTENT_FOLDER) {
          folder = value;
        }
      }
      if (in.position() == start) {
        throw new FormatException("a line program lists files without names");
      }
      into.add(new Name(pathForm, path, folder));
    }
  }

  /** The path of a file, absolute if the folder that the compiler ran in was recorded so. */
  Optional<String> path(long index) {
    if (index < firstIndex || index - firstIndex >= files.size()) {
      return Optional.empty();
    }
    Name file = files.get((int) index - firstIndex);
    String name = text(file);
    String path = file.folder() == 0 ? name : join(folder(file.folder()), name);
    return name.isEmpty() ? Optional.empty() : Optional.of(join(folder(0), path));
  }

  private String folder(long index) {
    if (index >= firstIndex && index - firstIndex < folders.size()) {
      return text(folders.get((int) index - firstIndex));
    }
    String unitFolder = index == 0 ? unit.root().text(Attribute.COMP_DIR) : null;
    return unitFolder == null ? "" : unitFolder;
  }

  private String text(Name name) {
    String text = unit.text(name.form(), name.value(), section);
    return text == null ? "" : text;
  }

  private static String join(String folder, String name) {
    if (folder.isEmpty() || name.startsWith("/")) {
      return name;
    }
    String rest = name.startsWith("./") ? name.substring(2) : name;
    return folder.endsWith("/") ? folder + rest : folder + "/" + rest;
  }
}
