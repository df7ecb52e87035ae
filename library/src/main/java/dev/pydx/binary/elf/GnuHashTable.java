package dev.pydx.binary.elf;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.FormatException;
import java.util.Optional;

/**
 * The DT_GNU_HASH table: a header, a Bloom filter, buckets, and one chain word for each symbol from
 * the first hashed one on. A look-up reads only the words that it needs.
 */
final class GnuHashTable {
  private static final int HEADER_SIZE = 16;
  private static final int MAX_CHAIN = 1 << 16;

  private final ElfFile elf;
  private final long bucketCount;
  private final long firstHashed;
  private final long buckets;
  private final long chains;

  private GnuHashTable(ElfFile elf, long address) {
    Bytes header = elf.atAddress(address, HEADER_SIZE);
    this.elf = elf;
    this.bucketCount = header.u32(0);
    this.firstHashed = header.u32(4);
    this.buckets = address + HEADER_SIZE + Long.BYTES * header.u32(8);
    this.chains = buckets + Integer.BYTES * bucketCount;
  }

  static Optional<GnuHashTable> at(ElfFile elf, long address) {
    try {
      GnuHashTable table = new GnuHashTable(elf, address);
      return table.bucketCount == 0 ? Optional.empty() : Optional.of(table);
    } catch (FormatException e) {
      return Optional.empty();
    }
  }

  static int hash(byte[] terminatedName) {
    int hash = 5381;
    for (int i = 0; i < terminatedName.length - 1; i++) {
      hash = hash * 33 + (terminatedName[i] & 0xff);
    }
    return hash;
  }

  /**
   * The next symbol with this hash after {@code previous}, which is 0 to start; 0 if there is none.
   *
   * @throws FormatException if the table cannot be read
   */
  long next(int hash, long previous) {
    long start = Integer.toUnsignedLong(bucket(Integer.toUnsignedLong(hash) % bucketCount));
    if (start == 0 || start < firstHashed) {
      return 0;
    }
    for (long index = start; index - start < MAX_CHAIN; index++) {
      int link = link(index);
      if (index > previous && (link | 1) == (hash | 1)) {
        return index;
      }
      if (endsChain(link)) {
        break;
      }
    }
    return 0;
  }

  /**
   * One more than the last hashed symbol, which ends the chain that starts last; 0 if none is.
   *
   * @throws FormatException if the table cannot be read
   */
  long end() {
    Bytes all = elf.atAddress(buckets, chains - buckets);
    long last = 0;
    for (long at = 0; at < all.size(); at += Integer.BYTES) {
      last = Math.max(last, all.u32(at));
    }
    if (last == 0 || last < firstHashed) {
      return 0;
    }
    long limit = last + MAX_CHAIN;
    while (last < limit && !endsChain(link(last))) {
      last++;
    }
    return last + 1;
  }

  private int bucket(long number) {
    return elf.atAddress(buckets + Integer.BYTES * number, Integer.BYTES).i32(0);
  }

  private int link(long index) {
    return elf.atAddress(chains + Integer.BYTES * (index - firstHashed), Integer.BYTES).i32(0);
  }

  private static boolean endsChain(int link) {
    return (link & 1) != 0;
  }
}
