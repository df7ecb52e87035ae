package dev.pydx.python;

import dev.pydx.target.AddressSpace;
import dev.pydx.target.Architecture;
import dev.pydx.target.FatalSignal;
import dev.pydx.target.FileRoot;
import dev.pydx.target.Limitation;
import dev.pydx.target.Memory;
import dev.pydx.target.NativeThread;
import dev.pydx.target.ProcessInfo;
import dev.pydx.target.Target;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;

/** A target in which some reads fail and some give other bytes, as when memory changes. */
final class DamagedTarget implements Target, Memory {
  private final Target sound;
  private final Random random;
  private final int rarity;

  DamagedTarget(Target sound, Random random) {
    this(sound, random, 20 + random.nextInt(400));
  }

  /** About three in {@code rarity} reads are bad. */
  DamagedTarget(Target sound, Random random, int rarity) {
    this.sound = sound;
    this.random = random;
    this.rarity = rarity;
  }

  @Override
  public int readSome(long address, byte[] into, int offset, int length) {
    int count = sound.memory().readSome(address, into, offset, length);
    int luck = random.nextInt(rarity);
    if (luck < 2 && count > 0) {
      into[offset + random.nextInt(count)] = (byte) random.nextInt();
    }
    return luck == 2 ? 0 : count;
  }

  @Override
  public ProcessInfo process() {
    return sound.process();
  }

  @Override
  public Architecture architecture() {
    return sound.architecture();
  }

  @Override
  public Memory memory() {
    return this;
  }

  @Override
  public AddressSpace addressSpace() {
    return sound.addressSpace();
  }

  @Override
  public FileRoot files() {
    return sound.files();
  }

  @Override
  public Optional<FatalSignal> fatalSignal() {
    return sound.fatalSignal();
  }

  @Override
  public List<Limitation> limitations() {
    return sound.limitations();
  }

  @Override
  public <T> T snapshot(Detail detail, Function<List<NativeThread>, T> reader) {
    return sound.snapshot(detail, reader);
  }

  @Override
  public void close() {
    sound.close();
  }
}
