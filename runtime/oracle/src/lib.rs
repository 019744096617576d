//! The AST evaluator, which the other engines must agree with.
