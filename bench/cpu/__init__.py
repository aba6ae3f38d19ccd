"""Times tk beside other libraries on the CPU. scripts/bench runs it."""
