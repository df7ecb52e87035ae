package dev.pydx.python.object;

import static dev.pydx.python.layout.Field.FLAG_SMALL_INT;
import static dev.pydx.python.layout.Field.INT_DIGITS;
import static dev.pydx.python.layout.Field.INT_DIGIT_BITS;
import static dev.pydx.python.layout.Field.INT_TAG;
import static dev.pydx.python.layout.Field.OBJECT_LENGTH;
import static dev.pydx.python.layout.Field.SMALL_INT_VALUE;

import dev.pydx.binary.Bytes;
import dev.pydx.target.MemoryFault;
import java.math.BigInteger;

/** Reads {@code int}, and 2.7's {@code long}. */
public final class Numbers {
  /** Include/cpython/longintrepr.h: the tag holds the count of digits above three bits of sign. */
  private static final int TAG_BITS = 3;

  private static final int SIGN_MASK = 3;
  private static final int NEGATIVE = 2;
  private static final int DIGIT_SIZE = Integer.BYTES;
  private static final int MAX_DIGITS = 64;

  private final Structs structs;
  private final Types types;

  Numbers(Structs structs, Types types) {
    this.structs = structs;
    this.types = types;
  }

  public boolean isInteger(long object) {
    return types.is(object, Types.INT) || isSmall(object);
  }

  /** The value of an integer, which must have fewer than about 1,900 bits. */
  public BigInteger value(long object) {
    if (isSmall(object)) {
      return BigInteger.valueOf(structs.word(object, SMALL_INT_VALUE));
    }
    long size = signedSize(object);
    if (size < -MAX_DIGITS || size > MAX_DIGITS) {
      throw new MemoryFault(object);
    }
    int count = (int) Math.abs(size);
    Bytes digits = structs.memory().read(structs.at(object, INT_DIGITS), count * DIGIT_SIZE);
    BigInteger value = BigInteger.ZERO;
    for (long i = count - 1L; i >= 0; i--) {
      BigInteger digit = BigInteger.valueOf(digits.u32(i * DIGIT_SIZE));
      value = value.shiftLeft(structs.layout().get(INT_DIGIT_BITS)).add(digit);
    }
    return size < 0 ? value.negate() : value;
  }

  /** What {@code bit_length} returns, for an integer of any size. */
  long bitLength(long object) {
    long count = isSmall(object) ? 0 : Math.abs(signedSize(object));
    if (count <= 1) {
      return value(object).abs().bitLength();
    }
    int top = structs.memory().i32(structs.at(object, INT_DIGITS) + (count - 1) * DIGIT_SIZE);
    return (count - 1) * structs.layout().get(INT_DIGIT_BITS)
        + (Integer.SIZE - Integer.numberOfLeadingZeros(top));
  }

  /** Whether it is 2.7's {@code int}, a machine word. */
  boolean isSmall(long object) {
    return (types.flags(types.of(object)) & structs.layout().getOrZero(FLAG_SMALL_INT)) != 0;
  }

  private long signedSize(long object) {
    types.require(object, Types.INT);
    if (!structs.has(INT_TAG)) {
      return structs.word(object, OBJECT_LENGTH);
    }
    long tag = structs.word(object, INT_TAG);
    return (tag & SIGN_MASK) == NEGATIVE ? -(tag >>> TAG_BITS) : tag >>> TAG_BITS;
  }
}
