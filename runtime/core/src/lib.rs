//! Values, operators, errors and the context that every engine shares.
