//! Turns one resolved function into instructions. Registers are handed out like a stack.

mod calls;
mod collections;
mod inlining;
mod kernels;
mod loops;
mod modules;
mod operators;
mod pipelines;
mod postponed;
mod statements;
mod terminals;
mod updates;
mod values;
mod variables;

use crate::assemble::{Assembler, Label, Reg, Scratch};
use crate::program::{FunctionRef, Program};
use crate::resolve::Resolved;
use hhy_format::code::{Constant, FrameKind, FunctionName, FunctionRecord, ImageParts, Instr, Op, Site, bit};
use hhy_format::limits::MAX_REGISTERS;
use hhy_format::{Construct, Mistake, ModuleId, Pos};
use hhy_syntax::Diagnostic;
use hhy_syntax::ast::{Ast, Node, NodeId};
use values::{Val, Want};
use variables::Place;

/// The function, inlined call or fused closure whose text is being emitted.
#[derive(Clone, Copy)]
struct Body<'a> {
    function: FunctionRef,
    ast: &'a Ast,
    facts: &'a Resolved<'a>,
    /// Where the function's variables start in `Emitter::slots`.
    slots: usize,
    /// What `return` does with its value, and where it then goes.
    exit: (Want, Label),
    /// The loops before this one in `Emitter::loops` are out of reach of `break`.
    first_loop: usize,
    frame: u32,
    /// Inlined calls around it.
    depth: u8,
}

pub struct Emitter<'a> {
    program: &'a Program<'a>,
    code: Assembler<'a>,
    scratch: Scratch,
    body: Body<'a>,
    slots: Vec<Place<'a>>,
    /// The entries of each Map that is never built.
    fields: Vec<(&'a str, Val<'a>)>,
    hints: Vec<updates::Hint<'a>>,
    loops: Vec<loops::Loop>,
    /// The first free register, and the most that have been used.
    top: usize,
    registers: usize,
    inliner: inlining::Inliner,
}

/// Stands in for the tree of a module that did not parse.
static NO_AST: std::sync::LazyLock<Ast> = std::sync::LazyLock::new(Ast::default);

impl<'a> Body<'a> {
    fn of(program: &'a Program<'a>, function: FunctionRef, exit: (Want, Label)) -> Self {
        let module = function.module as usize;
        let ast = program.project.modules[module].syntax.as_ref().unwrap_or_else(|_| &NO_AST);
        Body {
            function,
            ast,
            facts: &program.modules[module],
            slots: 0,
            exit,
            first_loop: 0,
            frame: 0,
            depth: 0,
        }
    }

    fn about(&self) -> &'a crate::resolve::Function {
        &self.facts.functions[self.function.id as usize]
    }

    /// The function's name, its parameters and its block.
    fn signature(&self) -> (FunctionName<'a>, &'a [NodeId], Option<NodeId>) {
        let (ast, module) = (self.ast, self.function.module);
        let named = |kind, name, pos| FunctionName { kind, name, module, pos };
        match self.about().node.map(|node| (ast.pos(node), &ast.nodes()[node.0 as usize])) {
            Some((pos, &Node::Fn { names, body })) => {
                let names = ast.list(names);
                (named(FrameKind::Function, ast.text(ast.symbol(names[0])), pos), &names[1..], Some(body))
            }
            Some((pos, Node::Closure { parameter, body })) => {
                (named(FrameKind::Closure, "", pos), std::slice::from_ref(parameter), Some(*body))
            }
            _ => (named(FrameKind::ModuleBody, "", Pos { line: 1, column: 1 }), &[], None),
        }
    }
}

impl<'a> Emitter<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let mut code = Assembler::default();
        Emitter {
            program,
            body: Body::of(program, program.functions[0], (Want::Return, code.label())),
            code,
            scratch: Scratch::default(),
            slots: Vec::new(),
            fields: Vec::new(),
            hints: Vec::new(),
            loops: Vec::new(),
            top: 0,
            registers: 0,
            inliner: inlining::Inliner::default(),
        }
    }

    pub fn batch(&mut self, functions: &[FunctionRef]) -> Result<ImageParts, (ModuleId, Diagnostic)> {
        let mut out = ImageParts::default();
        functions.iter().try_for_each(|&function| self.function(function, &mut out))?;
        Ok(out)
    }

    fn function(
        &mut self,
        function: FunctionRef,
        out: &mut ImageParts,
    ) -> Result<(), (ModuleId, Diagnostic)> {
        self.code.clear();
        self.fields.clear();
        self.hints.clear();
        let end = self.code.label();
        self.body = Body::of(self.program, function, (Want::Return, end));
        let (about, (name, parameters, block)) = (self.body.about(), self.body.signature());
        self.slots.clear();
        self.slots.resize(about.slots as usize, Place::Value(Val::NULL));
        (self.top, self.registers) = (1, 1);
        self.inliner.begin(function, about);
        for &parameter in parameters {
            let register = self.allocate();
            self.bind(parameter, Val::Variable(register));
        }
        match (about.repeated_parameter, block) {
            (Some(symbol), _) => {
                self.raise(Mistake::DuplicateParameter(self.body.ast.text(symbol)), Site::NOWHERE)
            }
            (None, Some(block)) => self.block(block, Want::Return),
            (None, None) => self.module_body(),
        }
        if block.is_some() {
            self.code.place(end);
        }
        self.deliver(Val::NULL, Want::Return);
        if self.registers > MAX_REGISTERS {
            let message = format!(
                "this function needs more than {MAX_REGISTERS} variables and operands at once; split it"
            );
            return Err((function.module, Diagnostic::syntax(name.pos, message)));
        }
        let record = FunctionRecord {
            registers: (self.registers as u16).into(),
            parameters: (parameters.len() as u16).into(),
            inline_depth: self.inliner.deepest,
            refuses_calls: about.repeated_parameter.is_some().into(),
            ..FunctionRecord::default()
        };
        self.code.finish(&mut self.scratch, name, record, out);
        Ok(())
    }

    #[inline]
    fn allocate(&mut self) -> Reg {
        self.top += 1;
        self.registers = self.registers.max(self.top);
        (self.top - 1).min(MAX_REGISTERS) as Reg
    }

    #[inline]
    fn site(&self, node: NodeId, construct: Construct) -> Site {
        Site { frame: self.body.frame, pos: self.body.ast.pos(node), construct }
    }

    /// Adds an instruction that cannot fail.
    #[inline]
    fn op(&mut self, op: Op, a: Reg, b: u16, c: u16) {
        debug_assert!(!op.can_fail());
        self.code.push(Instr::new(op, a, b, c), 0, Site::NOWHERE);
    }

    #[inline]
    fn op_at(&mut self, op: Op, a: Reg, b: u16, c: u16, site: Site) {
        self.code.push(Instr::new(op, a, b, c), 0, site);
    }

    #[inline]
    fn wide(&mut self, op: Op, a: Reg, operand: u32, site: Site) {
        self.code.push(Instr::new_wide(op, a, operand), 0, site);
    }

    /// Adds an instruction that consumes `window` registers, or that can run script code.
    fn windowed(&mut self, instr: Instr, window: usize, site: Site) {
        self.code.push(self.with_depth(instr), window as u32, site);
    }

    fn with_depth(&self, mut instr: Instr) -> Instr {
        if instr.opcode().runs_script_code() {
            instr.x |= self.body.depth << bit::DEPTH_SHIFT;
        }
        instr
    }

    fn jump(&mut self, target: Label) {
        self.code.push_jump(Instr::new(Op::Jump, 0, 0, 0), target, Site::NOWHERE);
    }

    /// Jumps if the test gives `on`.
    fn jump_if(&mut self, op: Op, [a, b]: [u16; 2], on: bool, target: Label, site: Site) {
        self.code.push_jump(
            Instr { x: if on { 0 } else { bit::NEGATE }, ..Instr::new(op, a, b, 0) },
            target,
            site,
        );
    }

    fn raise(&mut self, mistake: Mistake, site: Site) {
        let (code, message) = mistake.describe();
        let message = self.code.constants.append(|bytes| Constant::Str(&message).encode(bytes));
        self.wide(Op::Raise, code as u16, message, site);
    }
}
