//! Lays a function out. On the way, each counted value is moved or dropped where it is last needed, which is what
//! lets a later update happen in place, and unreachable code is left out.

use super::lending::{Flow, Loan};
use super::{Assembler, Item, NONE};
use hhy_format::code::{
    FlowStep, FunctionName, FunctionRecord, Handler, ImageParts, Instr, Op, Operand, Registers, SiteWriter,
    bit, live_before,
};

/// Buffers that one function after another reuses.
#[derive(Default)]
pub struct Scratch {
    small: Analysis<1>,
    large: Analysis<4>,
}

impl Scratch {
    /// Registers past these are not followed, so the emitter clears what matters among them.
    pub const FOLLOWED_REGISTERS: usize = Registers::<4>::CAPACITY;
}

#[derive(Clone, Copy)]
struct Arrival<const N: usize> {
    /// The registers that may hold a counted value on a jump to this item.
    counted: Option<Registers<N>>,
    is_loop_head: bool,
    is_try_boundary: bool,
    /// Where the item ends up.
    pc: u32,
}

#[derive(Default)]
struct Analysis<const N: usize> {
    steps: Vec<FlowStep<N>>,
    live: Vec<Registers<N>>,
    arrivals: Vec<Arrival<N>>,
    loans: Vec<Loan>,
    /// Each jump's place in the output, and the item that it leads to.
    jumps: Vec<(u32, u32)>,
    /// Each instruction that can fail, and its item.
    sites: Vec<(u32, u32)>,
}

impl Assembler<'_> {
    pub fn finish(
        &mut self,
        scratch: &mut Scratch,
        name: FunctionName,
        record: FunctionRecord,
        out: &mut ImageParts,
    ) {
        if record.registers.get() <= Registers::<1>::CAPACITY {
            scratch.small.finish(self, name, record, out);
        } else {
            scratch.large.finish(self, name, record, out);
        }
    }
}

fn is_jump(op: Op) -> bool {
    matches!(
        op.operands(),
        [_, Operand::FarForward | Operand::FarBackward, _] | [_, _, Operand::Forward | Operand::Backward]
    )
}

impl<const N: usize> Analysis<N> {
    fn finish(
        &mut self,
        code: &mut Assembler,
        name: FunctionName,
        mut record: FunctionRecord,
        out: &mut ImageParts,
    ) {
        let ever_counted = self.analyse(code, &record);
        self.loans.clear();
        if record.registers.get() < Registers::<N>::CAPACITY {
            Flow { code, steps: &self.steps, live: &self.live }.find_loans(&mut self.loans);
        }
        if self.loans.iter().any(Loan::needs_spare_register) {
            record.registers = (record.registers.get() as u16 + 1).into();
        }
        let start = out.code.len();
        for is_far in [false, true] {
            out.code.truncate(start);
            self.find_arrivals(code, ever_counted);
            self.lay_out(code, &record, &mut out.code, is_far);
            if self.patch_jumps(&mut out.code[start..]) {
                break;
            }
        }
        let pc = |label: super::Label| self.arrivals[code.labels[label.0 as usize] as usize].pc.into();
        // A later handler lies inside an earlier one, or apart from it.
        out.handlers.extend(code.handlers.iter().rev().map(|handler| Handler {
            start: pc(handler.start),
            end: pc(handler.end),
            target: pc(handler.target),
            register: handler.register.into(),
            skipped_if_cancelled: handler.skipped_if_cancelled.into(),
        }));
        out.constants.extend_from_slice(&code.constants.bytes);
        let mut sites = SiteWriter::new(&mut out.debug, name, &code.frames, &code.notes);
        for &(pc, item) in &self.sites {
            let site = code.items[item as usize].site;
            if site != sites.current() {
                sites.push(pc, site);
            }
        }
        out.end_function(record);
    }

    /// Computes liveness, and gives the registers that ever hold a counted value.
    fn analyse(&mut self, code: &Assembler, record: &FunctionRecord) -> Registers<N> {
        let mut ever_counted = Registers::range(0..record.parameters.get() + 1);
        code.handlers.iter().for_each(|handler| ever_counted |= Registers::one(handler.register.into()));
        self.steps.clear();
        self.steps.extend(code.items.iter().map(|item| {
            let op = item.instr.opcode();
            let handler = code.handlers.get(item.handler as usize).filter(|_| op.can_fail() || op == Op::Nop);
            let handler = handler.map(|handler| (code.labels[handler.target.0 as usize], handler.register));
            let target = is_jump(op).then(|| code.labels[item.extra as usize]);
            let step = FlowStep::of(&item.instr, item.extra as usize, target, handler);
            ever_counted |= counted_writes(&item.instr);
            step
        }));
        live_before(&self.steps, &mut self.live);
        ever_counted
    }

    /// Notes the arrivals that a forward walk does not meet in time: backward jumps and errors.
    fn find_arrivals(&mut self, code: &Assembler, ever_counted: Registers<N>) {
        self.arrivals.clear();
        self.arrivals.resize(
            code.items.len() + 1,
            Arrival { counted: None, is_loop_head: false, is_try_boundary: false, pc: 0 },
        );
        for (index, step) in self.steps.iter().enumerate() {
            if let Some(head) = step.target.filter(|&target| target as usize <= index) {
                let counted = (step.live_after(index, &self.live) | step.writes) & ever_counted;
                self.arrivals[head as usize].arrive(counted);
                self.arrivals[head as usize].is_loop_head = true;
            }
        }
        for handler in &code.handlers {
            let item = |label: super::Label| code.labels[label.0 as usize] as usize;
            self.arrivals[item(handler.target)]
                .arrive(Registers::range(0..usize::from(handler.register) + 1) & ever_counted);
            self.arrivals[item(handler.start)].is_try_boundary = true;
            self.arrivals[item(handler.end)].is_try_boundary = true;
        }
    }

    fn lay_out(&mut self, code: &mut Assembler, record: &FunctionRecord, out: &mut Vec<Instr>, is_far: bool) {
        let start = out.len();
        let pc = |out: &Vec<Instr>| (out.len() - start) as u32;
        self.jumps.clear();
        self.sites.clear();
        // Register 0 is left for `Return` to replace.
        let mut state = Some(Registers::<N>::range(1..record.parameters.get() + 1));
        let mut entered_at = NONE;
        let (mut loans, spare) = (&self.loans[..], record.registers.get() as u16 - 1);
        for (index, item) in code.items.iter().enumerate() {
            let (arrival, live, op) = (self.arrivals[index], self.live[index], item.instr.opcode());
            let mut due = loans
                .split_off(..loans.iter().take_while(|loan| loan.item == index).count())
                .unwrap_or_default();
            if let (Some(counted), true) = (&mut state, arrival.is_loop_head) {
                drop_dead(counted, live, out);
                std::mem::take(&mut due).iter().for_each(|loan| loan.emit(spare, out));
            }
            // An inlined call must begin at an instruction that nothing reaches but by making that call.
            if entered_at == pc(out) && (arrival.counted.is_some() || arrival.is_try_boundary) {
                out.push(Instr::new(Op::Nop, 0, 0, 0));
            }
            self.arrivals[index].pc = pc(out);
            let Some(mut counted) = state.into_iter().chain(arrival.counted).reduce(|one, other| one | other)
            else {
                continue;
            };
            if op != Op::Return {
                drop_dead(&mut counted, live, out);
            }
            due.iter().for_each(|loan| loan.emit(spare, out));
            let step = &self.steps[index];
            let needed = step.live_after(index, &self.live) | step.live_on_failure(&self.live);
            let mut instr = with_last_uses(item, step, needed, &mut counted);
            state = step.falls_through.then_some(counted);
            // What allocates has a site too, for profiles.
            if op.can_fail()
                || item.site.pos.line != 0
                    && matches!(op, Op::MakeList | Op::MakeMap | Op::MakeCell | Op::MakeClosure | Op::Kernel)
            {
                self.sites.push((pc(out), index as u32));
            }
            match (op, step.target) {
                (Op::Nop, _) => {
                    entered_at = pc(out);
                    code.frames[item.extra as usize].start = entered_at;
                }
                (Op::Return, _) => {
                    let is_followed = record.registers.get() <= Registers::<N>::CAPACITY;
                    let end = if is_followed { (counted - step.reads).end() } else { record.registers.get() };
                    instr.b = (end as u16).into();
                    out.push(instr);
                }
                (_, Some(target)) => {
                    let is_needless = op == Op::Jump && self.is_next_reachable(index, target as usize);
                    if target as usize > index {
                        self.arrivals[target as usize].arrive(counted);
                    }
                    if !is_needless {
                        self.jumps.push((pc(out) + push_jump(instr, is_far, out), target));
                    }
                }
                _ => out.push(instr),
            }
        }
        self.arrivals[code.items.len()].pc = pc(out);
    }

    fn is_next_reachable(&self, index: usize, target: usize) -> bool {
        target - index <= 4
            && self.arrivals[index + 1..target].iter().all(|arrival| arrival.counted.is_none())
    }

    /// Fails if a conditional jump is too long for its operand.
    fn patch_jumps(&self, code: &mut [Instr]) -> bool {
        self.jumps.iter().all(|&(pc, item)| {
            let (instr, distance) =
                (&mut code[pc as usize], self.arrivals[item as usize].pc.abs_diff(pc + 1));
            if instr.opcode().operands()[1].is_wide() {
                instr.set_wide(distance);
                return true;
            }
            u16::try_from(distance).map(|distance| instr.c = distance.into()).is_ok()
        })
    }
}

impl<const N: usize> Arrival<N> {
    fn arrive(&mut self, counted: Registers<N>) {
        *self.counted.get_or_insert(Registers::NONE) |= counted;
    }
}

fn instr_to(op: Op, distance: u32) -> Instr {
    Instr::new_wide(op, 0, distance)
}

/// Adds a jump, through a wide one if `is_far`. Gives which of the new instructions takes the distance.
fn push_jump(mut instr: Instr, is_far: bool, out: &mut Vec<Instr>) -> u32 {
    match instr.opcode().operands()[2] {
        Operand::Forward if is_far => {
            (instr.x, instr.c) = (instr.x ^ bit::NEGATE, 1.into());
            out.extend([instr, instr_to(Op::Jump, 0)]);
        }
        Operand::Backward if is_far => {
            instr.c = 2.into();
            out.extend([instr_to(Op::Jump, 1), instr_to(Op::Loop, 0), instr]);
        }
        _ => {
            out.push(instr);
            return 0;
        }
    }
    1
}

#[inline]
fn drop_dead<const N: usize>(counted: &mut Registers<N>, live: Registers<N>, out: &mut Vec<Instr>) {
    let dead = *counted - live - Registers::one(0);
    if dead != Registers::NONE {
        out.extend(dead.iter().map(|register| Instr::new(Op::LoadNull, register as u16, 0, 0)));
        *counted = *counted - dead;
    }
}

/// The register in which an instruction may leave a counted value.
#[inline(always)]
fn counted_writes<const N: usize>(instr: &Instr) -> Registers<N> {
    let op = instr.opcode();
    match op.operands()[0] {
        _ if op == Op::IterNext => Registers::one(instr.b.get()),
        Operand::Write | Operand::Change | Operand::Window | Operand::Iterator if !op.writes_plain() => {
            Registers::one(instr.a.get())
        }
        _ => Registers::NONE,
    }
}

/// Marks the operands that are not `needed` afterwards, and applies the instruction to `counted`.
#[inline(always)]
fn with_last_uses<const N: usize>(
    item: &Item,
    step: &FlowStep<N>,
    needed: Registers<N>,
    counted: &mut Registers<N>,
) -> Instr {
    let (mut instr, op) = (item.instr, item.instr.opcode());
    let mut written = counted_writes(&instr);
    if op.reads_plain() {
        *counted = *counted - step.reads;
    } else if matches!(op, Op::Copy | Op::Move) && instr.b.get() < Registers::<N>::CAPACITY {
        let source = instr.b.get();
        if source != 0 && !counted.contains(source) {
            (written, instr.op) = (Registers::NONE, Op::Copy as u8);
        } else if source != 0 && !needed.contains(source) || op == Op::Move {
            instr.op = Op::Move as u8;
            *counted = *counted - Registers::one(source);
        }
    } else if op != Op::Return && op.operands()[0] != Operand::Window {
        for (field, (operand, register)) in op.operands().into_iter().zip(instr.fields()).enumerate() {
            let is_last = (*counted - needed - step.writes).contains(register) && register != 0;
            if operand == Operand::Read && is_last && op.drops_last_uses() {
                instr.x |= bit::LAST_A << field;
                *counted = *counted - Registers::one(register);
            }
        }
    }
    if op == Op::IterNext {
        written |= *counted & Registers::one(instr.a.get());
    }
    *counted = (*counted - step.writes) | written;
    instr
}
