//! The ways out of straight code: edges to jump targets, and exits to the interpreter.

use super::Translator;
use super::places::{self, Home, Place};
use crate::interpret::Status;
use cranelift_codegen::ir::{Block, InstBuilder, Value as Ssa};

/// A block that is filled in last, from the places at the time that it was asked for.
pub enum Deferred {
    Edge { target: usize },
    Exit { pc: usize, status: Status },
}

impl Translator<'_, '_> {
    /// A block that leads to the code for `target`, from the places as they are now.
    pub(super) fn edge(&mut self, target: usize) -> Block {
        let live = self.analysis.live[target];
        let arriving: Vec<Place> =
            (0..).zip(&self.places).map(|(register, place)| place.pruned(live.contains(register))).collect();
        let known = self.scope.learnt.targets.entry(target).or_insert_with(|| arriving.clone());
        let mut has_widened = false;
        for (known, &place) in known.iter_mut().zip(&arriving) {
            let mut joined = known.join(place);
            // An Int that grows in a loop goes on growing.
            if target <= self.scope.pc && joined.bits > known.bits {
                joined.bits = places::ANY_BITS;
            }
            has_widened |= std::mem::replace(known, joined) != joined;
        }
        if self.blocks.contains_key(&target) {
            self.is_stale |= has_widened && !self.waiting.contains(&target);
        } else {
            self.scope.blocks.insert(target, self.ir.create_block());
            self.waiting.insert(target);
        }
        let block = self.block();
        self.deferred.push((block, Deferred::Edge { target }, arriving));
        block
    }

    /// Jumps to the instruction's target if `holds` is `on`. The likelier way is laid out next.
    pub(super) fn jump_if(&mut self, holds: Ssa, on: bool) {
        let (edge, next) = (self.edge(self.target()), self.block());
        let (likelier, other) = if self.note.jumps > self.note.falls { (edge, next) } else { (next, edge) };
        let leads_to_other = (other == edge) == on;
        let condition = if leads_to_other { holds } else { self.opposite(holds) };
        self.ir.ins().brif(condition, other, &[], likelier, &[]);
        self.continue_in(next);
    }

    pub(super) fn jump(&mut self, target: usize) {
        let edge = self.edge(target);
        self.ir.ins().jump(edge, &[]);
    }

    /// A block that hands the current instruction to the interpreter.
    pub(super) fn stop(&mut self, status: Status) -> Block {
        let block = self.cold_block();
        self.note_exit(block, status);
        self.scope.deferred.push((
            block,
            Deferred::Exit { pc: self.scope.pc, status },
            self.scope.places.clone(),
        ));
        block
    }

    pub(super) fn exit(&mut self) -> Block {
        let exit = self.exit.unwrap_or_else(|| self.stop(Status::Left));
        *self.exit.insert(exit)
    }

    pub(super) fn is_cold(&self) -> bool {
        self.ir.current_block().is_some_and(|current| self.cold.contains(&current))
    }

    /// A block that is as cold as the current one.
    pub(super) fn block(&mut self) -> Block {
        if self.is_cold() { self.cold_block() } else { self.ir.create_block() }
    }

    /// A block that is cold unless its case `was_seen`.
    pub(super) fn block_for(&mut self, was_seen: bool) -> Block {
        if was_seen { self.block() } else { self.cold_block() }
    }

    pub(super) fn cold_block(&mut self) -> Block {
        let block = self.ir.create_block();
        self.ir.set_cold_block(block);
        self.cold.insert(block);
        block
    }

    pub(super) fn fill_deferred(&mut self) -> Option<()> {
        for (block, deferred, places) in std::mem::take(&mut self.deferred) {
            self.is_within_budget().then_some(())?;
            self.ir.switch_to_block(block);
            self.ir.seal_block(block);
            self.places = places;
            match deferred {
                Deferred::Edge { target } => {
                    for (register, wanted) in self.learnt.targets[&target].clone().into_iter().enumerate() {
                        self.convert(register, wanted);
                    }
                    self.ir.ins().jump(self.scope.blocks[&target], &[]);
                }
                Deferred::Exit { pc, status } => {
                    (0..self.places.len()).for_each(|register| self.own(register));
                    self.take_count_back(block, pc);
                    self.note_position(pc);
                    self.give(status);
                }
            }
        }
        Some(())
    }

    fn convert(&mut self, register: usize, wanted: Place) {
        match wanted.home {
            Home::Memory => self.own(register),
            Home::Borrowed if wanted.is_either_number => {
                let (value, float) = (self.read(register), self.float_in(register));
                self.borrow_number(register, value, float);
            }
            Home::Borrowed if wanted.ty != self.places[register].ty => {
                let value = self.read(register);
                let value = self.untyped(value);
                self.borrow(register, value);
            }
            _ => {}
        }
    }
}
