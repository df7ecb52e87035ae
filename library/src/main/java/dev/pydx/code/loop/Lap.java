package dev.pydx.code.loop;

import dev.pydx.evidence.Loop;
import java.util.Set;

/**
 * One time round a loop that a thread cannot leave.
 *
 * @param code the addresses of its instructions
 * @param writes the first of the words that it writes
 * @param highestSp the stack pointer in the function that holds the loop
 * @param locks whether it has an atomic instruction, as taking or releasing a mutex does
 * @param local whether all that it polls is in its own frames
 */
public record Lap(
    Loop loop, Set<Long> code, Set<Long> writes, long highestSp, boolean locks, boolean local) {}
