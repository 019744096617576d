//! Lists each function: its instructions beside their source lines, then its handlers and pipelines.

use super::Subject;
use super::operands::{Operands, kernel_step};
use crate::report::{counted, excerpt, inert};
use hhy_format::code::{Constant, DebugInfo, FrameKind, Function, FunctionName, Fusion, Op, PipelineNote};
use hhy_format::kernel::{Kernel, KernelType};
use hhy_format::{ModuleId, Pos};
use hhy_store::shown_path;
use std::io::{Result, Write};

struct Listing<'a> {
    out: &'a mut dyn Write,
    subject: &'a Subject,
    /// By module.
    lines: Vec<Vec<&'a [u8]>>,
}

pub fn write(out: &mut dyn Write, subject: &Subject) -> Result<()> {
    let all_constants = || subject.functions().flat_map(Function::decoded_constants);
    let kernels = all_constants().filter(|constant| matches!(constant, Constant::Kernel(_))).count();
    writeln!(out, "HHY Bytecode v1\nconstants {}", all_constants().count())?;
    writeln!(out, "instructions {}\nstream_kernels {kernels} version=1", subject.program.image().code.len())?;
    let lines = subject.texts.iter().map(|text| text.split(|&byte| byte == b'\n').collect()).collect();
    let mut listing = Listing { out, subject, lines };
    subject.functions().enumerate().try_for_each(|(index, function)| listing.function(index, function))
}

impl Listing<'_> {
    fn path(&self, module: ModuleId) -> String {
        let path = self.subject.program.module_paths().get(module as usize).copied().unwrap_or("?");
        inert(&shown_path(&self.subject.prefix, path))
    }

    fn place(&self, module: ModuleId, pos: Pos) -> String {
        format!("{}:{}:{}", self.path(module), pos.line, pos.column)
    }

    fn function(&mut self, index: usize, function: Function<'static>) -> Result<()> {
        let (info, record) = (DebugInfo::decode(function.debug), function.record);
        let FunctionName { module, pos, .. } = info.name;
        writeln!(
            self.out,
            "\nf{index} {}  {}  {}, {}",
            inert(info.name.title()),
            self.place(module, pos.max(Pos { line: 1, column: 1 })),
            counted(record.parameters.get(), "parameter", "parameters"),
            counted(record.registers.get(), "register", "registers"),
        )?;
        self.instructions(function, &info)?;
        for handler in function.handlers {
            let [start, end, target] = [handler.start, handler.end, handler.target].map(|pc| pc.get());
            let unless = if handler.skipped_if_cancelled == 0 { "" } else { ", unless cancelled" };
            writeln!(
                self.out,
                "  handler {start}..{end} -> {target}, error in r{}{unless}",
                handler.register.get()
            )?;
        }
        info.pipelines.iter().try_for_each(|note| self.pipeline(note))
    }

    fn instructions(&mut self, function: Function<'static>, info: &DebugInfo<'static>) -> Result<()> {
        let operands =
            Operands { program: &self.subject.program, constants: function.decoded_constants().collect() };
        let mut is_target = vec![false; function.code.len()];
        let jumps = function.code.iter().enumerate().filter_map(|(pc, instr)| instr.target(pc));
        jumps
            .chain(function.handlers.iter().map(|handler| handler.target.get()))
            .for_each(|pc| is_target[pc] = true);
        let mut inlined: Vec<_> = info.frames.iter().collect();
        inlined.sort_by_key(|frame| frame.start);
        let (mut inlined, mut shown_line) = (inlined.into_iter().peekable(), None);

        for (pc, (instr, site)) in function.code.iter().zip(info.sites_of(function.code)).enumerate() {
            while let Some(frame) = inlined.next_if(|frame| frame.start as usize <= pc) {
                let how = if frame.callee.kind == FrameKind::Builtin { "fused" } else { "inlined" };
                let Pos { line, column } = frame.call.pos;
                writeln!(
                    self.out,
                    "{:9}; {how} {}, called at {line}:{column}",
                    "",
                    inert(frame.callee.title())
                )?;
            }
            let line = (info.module(site), site.pos.line.max(1));
            let source = match shown_line.replace(line) == Some(line) {
                true => String::new(),
                false => self.source_line(line, info.name.module),
            };
            let (mark, name) = (if is_target[pc] { '>' } else { ' ' }, format!("{:?}", instr.opcode()));
            let code = format!("{name:<18} {}", operands.of(instr, pc));
            writeln!(self.out, "{}", format!("{pc:6} {mark} {code:<46} {source}").trim_end())?;
            if instr.opcode() == Op::Kernel
                && let Constant::Kernel(kernel) = operands.constants[instr.c.get()]
            {
                self.kernel(kernel)?;
            }
        }
        Ok(())
    }

    /// A line of another module than `home` has its path before it.
    fn source_line(&self, (module, line): (ModuleId, u32), home: ModuleId) -> String {
        let path = if module == home { String::new() } else { self.path(module) + ":" };
        let text = self.lines.get(module as usize).and_then(|lines| lines.get(line as usize - 1));
        format!("{path}{line}| {}", excerpt(text.copied().unwrap_or_default()))
    }

    /// Each step, with the types that it leaves on the stack.
    fn kernel(&mut self, kernel: Kernel) -> Result<()> {
        let mut stack: Vec<KernelType> = Vec::new();
        kernel.steps().flatten().try_for_each(|step| {
            let (pops, pushes) = step.op.effect();
            stack.truncate(stack.len().saturating_sub(pops.len()));
            stack.extend(pushes);
            writeln!(self.out, "{:11}{:<26} {stack:?}", "", kernel_step(step))
        })
    }

    fn pipeline(&mut self, note: &PipelineNote) -> Result<()> {
        let stages = counted(note.stages as usize, "stage", "stages");
        let outcome = match note.fusion {
            Fusion::Kernel => format!("{stages} fused into a kernel and a loop"),
            Fusion::Loop => format!("{stages} fused into a loop"),
            _ => "not fused".into(),
        };
        writeln!(
            self.out,
            "  pipeline {}  {}: {outcome}",
            self.place(note.module, note.pos),
            note.fusion.reason()
        )
    }
}
