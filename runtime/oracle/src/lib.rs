//! The AST evaluator, which the other engines must agree with.

pub fn run(
    _project: &'static hhy_syntax::Project,
    _settings: std::sync::Arc<hhy_core::Settings>,
) -> hhy_core::Result<()> {
    hhy_core::fail!(Check, "the evaluator is not built yet")
}
