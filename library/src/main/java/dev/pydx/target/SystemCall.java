package dev.pydx.target;

import java.util.List;

/** The system call that a thread is blocked in, with its six argument registers. */
public record SystemCall(long number, List<Long> arguments) {}
