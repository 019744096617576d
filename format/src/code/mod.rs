//! The code image: a whole compiled program, as flat little-endian arrays that are verified and run where they lie.

mod constant;
mod debug;
mod image;
mod liveness;
mod opcode;
mod origin;
mod wire;

pub use constant::{Constant, Keys};
pub use debug::{DebugInfo, FrameKind, FunctionName, Fusion, InlineFrame, PipelineNote, Site, SiteWriter};
pub use image::{Function, FunctionRecord, Handler, Image, ImageError, ImageParts, Le16, Le32};
pub use liveness::{FlowStep, Registers, live_before};
pub use opcode::{Collector, Instr, IterMode, Op, Operand, bit};
pub use wire::{Reader, Writer};
