package dev.pydx.target;

import dev.pydx.binary.Bytes;
import java.util.Optional;

/** What pydx must know of a CPU. Register numbers are those of its DWARF ABI. */
public interface Architecture {
  int registerCount();

  int programCounter();

  int stackPointer();

  int framePointer();

  /** Decodes the kernel's register set, as ptrace and a core's NT_PRSTATUS give it. */
  Registers registers(Bytes registerSet);

  /** The thread pointer in the kernel's register set. It is also the thread's {@code pthread_t}. */
  long threadPointer(Bytes registerSet);

  /** The system call that the kernel's register set shows a thread to be in. */
  Optional<SystemCall> systemCall(Bytes registerSet);
}
