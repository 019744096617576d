//! The callables that reach files, processes, clocks and the network.
