//! The callables that reach files, processes, clocks and the network.

pub fn callable(_builtin: hhy_format::Builtin) -> Option<hhy_core::Callable> {
    None
}
pub fn core_value(_cx: &hhy_core::Context, _name: hhy_format::CoreName) -> hhy_core::Result<hhy_core::Value> {
    hhy_core::fail!(Check, "not built yet")
}
pub fn begin_run(_limits: &hhy_format::RunLimits) {}
pub fn end_run() {}
