package dev.pydx.binary.elf;

import dev.pydx.binary.ByteSource;
import dev.pydx.binary.Bytes;
import dev.pydx.binary.FormatException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An ELF file. Opening it reads the program headers alone; all else is read on demand, and a table
 * that is missing or damaged counts as empty.
 */
public final class ElfFile {
  public static final int TYPE_EXECUTABLE = 2;
  public static final int TYPE_SHARED = 3;
  public static final int TYPE_CORE = 4;
  public static final int MACHINE_X86_64 = 62;

  private static final byte[] MAGIC = {0x7f, 'E', 'L', 'F'};
  private static final int HEADER_SIZE = 64;
  private static final int CLASS_64 = 2;
  private static final int LITTLE_ENDIAN = 1;
  private static final int EXTENDED_NUMBER = 0xffff;
  private static final int NT_GNU_BUILD_ID = 3;

  private final ByteSource source;
  private final long appliedBias;
  private final Bytes header;
  private final List<Segment> segments;
  private @Nullable List<Section> sections;
  private @Nullable DynamicSection dynamic;

  private ElfFile(ByteSource source, long appliedBias) {
    this.source = source;
    this.appliedBias = appliedBias;
    if (!hasMagic(source)) {
      throw new FormatException("not an ELF file");
    }
    this.header = source.slice(0, HEADER_SIZE);
    if (header.u8(4) != CLASS_64 || header.u8(5) != LITTLE_ENDIAN) {
      throw new FormatException("a 32-bit or big-endian ELF file");
    }
    this.segments = readSegments();
  }

  /**
   * Opens a file.
   *
   * @throws FormatException if it is no 64-bit little-endian ELF file with whole program headers
   */
  public static ElfFile open(ByteSource source) {
    return new ElfFile(source, 0);
  }

  /** Opens the image of a file that the loader has mapped, and relocated by {@code bias}. */
  public static ElfFile openLoaded(ByteSource source, long bias) {
    ElfFile image = new ElfFile(source, bias);
    image.sections = List.of();
    return image;
  }

  public static boolean hasMagic(ByteSource source) {
    return source.size() >= MAGIC.length && source.slice(0, MAGIC.length).matches(0, MAGIC);
  }

  public ByteSource source() {
    return source;
  }

  public int type() {
    return header.u16(16);
  }

  public int machine() {
    return header.u16(18);
  }

  public List<Segment> segments() {
    return segments;
  }

  public Optional<Segment> segment(int type) {
    for (Segment segment : segments) {
      if (segment.type() == type) {
        return Optional.of(segment);
      }
    }
    return Optional.empty();
  }

  public List<Section> sections() {
    if (sections == null) {
      try {
        sections = readSections();
      } catch (FormatException e) {
        sections = List.of();
      }
    }
    return sections;
  }

  public Optional<Section> section(String name) {
    for (Section section : sections()) {
      if (section.name().equals(name)) {
        return Optional.of(section);
      }
    }
    return Optional.empty();
  }

  /** The bytes of a section as they are stored, which may be compressed. */
  public Bytes data(Section section) {
    return section.type() == Section.NOBITS
        ? Bytes.EMPTY
        : sliceOrEmpty(section.offset(), section.size());
  }

  /**
   * The bytes that are loaded at a link-time address.
   *
   * @throws FormatException if the file does not hold them
   */
  public Bytes atAddress(long address, long length) {
    for (Segment segment : segments) {
      long offset = address - segment.address();
      if (segment.type() == Segment.LOAD && offset >= 0 && offset <= segment.fileSize() - length) {
        return source.slice(segment.offset() + offset, length);
      }
    }
    throw new FormatException("no segment holds address 0x" + Long.toHexString(address));
  }

  public List<Note> notes() {
    List<Note> notes = new ArrayList<>();
    for (Segment segment : segments) {
      if (segment.type() == Segment.NOTE) {
        long present = Math.min(segment.fileSize(), source.size() - segment.offset());
        notes.addAll(Note.readAll(sliceOrEmpty(segment.offset(), present), segment.align()));
      }
    }
    return notes;
  }

  /** The GNU build id, in hexadecimal. */
  public Optional<String> buildId() {
    for (Note note : notes()) {
      if (note.type() == NT_GNU_BUILD_ID && note.owner().equals("GNU")) {
        return Optional.of(HexFormat.of().formatHex(note.data().toArray()));
      }
    }
    return Optional.empty();
  }

  public DynamicSection dynamic() {
    if (dynamic == null) {
      Segment segment = segment(Segment.DYNAMIC).orElse(null);
      Bytes entries =
          segment == null ? Bytes.EMPTY : sliceOrEmpty(segment.offset(), segment.fileSize());
      dynamic = new DynamicSection(this, entries, appliedBias);
    }
    return dynamic;
  }

  /** The full symbol table, which a stripped file lacks. */
  public SymbolTable symbolTable() {
    List<Section> all = sections();
    for (Section section : all) {
      if (section.type() == Section.SYMTAB && section.link() >= 0 && section.link() < all.size()) {
        return new SymbolTable(data(section), data(all.get(section.link())));
      }
    }
    return SymbolTable.EMPTY;
  }

  private List<Segment> readSegments() {
    long count = header.u16(56);
    if (count == EXTENDED_NUMBER) {
      count = firstSectionHeader().u32(44);
    }
    Bytes table = source.slice(header.i64(32), count * Segment.HEADER_SIZE);
    List<Segment> all = new ArrayList<>();
    for (long at = 0; at < table.size(); at += Segment.HEADER_SIZE) {
      all.add(Segment.read(table, at));
    }
    return List.copyOf(all);
  }

  private List<Section> readSections() {
    if (header.i64(40) == 0) {
      return List.of();
    }
    long count = header.u16(60) != 0 ? header.u16(60) : firstSectionHeader().u32(32);
    long namesIndex =
        header.u16(62) != EXTENDED_NUMBER ? header.u16(62) : firstSectionHeader().u32(40);
    Bytes table = source.slice(header.i64(40), count * Section.HEADER_SIZE);
    Bytes names = data(Section.read(table, namesIndex * Section.HEADER_SIZE, Bytes.EMPTY));
    List<Section> all = new ArrayList<>();
    for (long at = 0; at < table.size(); at += Section.HEADER_SIZE) {
      all.add(Section.read(table, at, names));
    }
    return List.copyOf(all);
  }

  /** Holds the counts that overflow the ELF header (System V gABI, "Sections"). */
  private Bytes firstSectionHeader() {
    return source.slice(header.i64(40), Section.HEADER_SIZE);
  }

  private Bytes sliceOrEmpty(long offset, long length) {
    try {
      return source.slice(offset, length);
    } catch (FormatException e) {
      return Bytes.EMPTY;
    }
  }
}
