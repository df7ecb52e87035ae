package dev.pydx.binary.dwarf;

import dev.pydx.binary.Bytes;
import java.util.List;
import java.util.Optional;

/**
 * How to find the caller's registers from one instruction. The CFA, the caller's stack pointer, is
 * the value of {@code cfaExpression} if there is one, and otherwise a register plus an offset.
 *
 * @param rules by register number
 * @param signalFrame whether the caller was interrupted, and so made no call
 */
public record UnwindRow(
    int cfaRegister,
    long cfaOffset,
    Optional<Bytes> cfaExpression,
    List<RegisterRule> rules,
    int returnAddressRegister,
    boolean signalFrame) {}
