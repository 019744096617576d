//! The evaluator's part of a profile. Its points are the nodes of each module in turn.

use crate::{Env, Evaluated, Evaluator};
use hhy_core::Context;
use hhy_core::fault::Place;
use hhy_core::profile::{self, Atlas, Entry, Location, Profile, Track, Wanted};
use hhy_core::refusal::Callee;
use hhy_format::{ModuleId, Pos};
use hhy_syntax::Project;
use hhy_syntax::ast::{Ast, Node, NodeId};
use std::sync::OnceLock;

/// By module, the point of its first node.
static FIRST_POINTS: OnceLock<Vec<u32>> = OnceLock::new();

/// Has the run of `project` profiled. What this returns gives the result, once the run has ended.
pub fn arm(project: &'static Project, wanted: Wanted) -> impl FnOnce() -> Profile {
    let mut points = 0;
    let first_points = project.modules.iter().map(|module| {
        let nodes = module.syntax.as_ref().map_or(0, |ast| ast.nodes().len() as u32);
        points += nodes;
        points - nodes
    });
    let first_points = FIRST_POINTS.get_or_init(|| first_points.collect());
    profile::arm(wanted, points, None);
    move || {
        profile::finish(&mut Points { project, first_points, owners: vec![Vec::new(); first_points.len()] })
    }
}

fn point(env: &Env, node: NodeId) -> u32 {
    FIRST_POINTS.get().map_or(0, |first| first[env.module as usize]) + node.0
}

/// Counts a call of a function, or the run of a module's root.
pub(crate) fn count_call(env: &Env, callee: NodeId) {
    profile::track().into_iter().for_each(|track| track.count(point(env, callee), 1));
}

impl Evaluator {
    #[cold]
    #[inline(never)]
    pub(crate) fn evaluate_profiled(
        &self,
        track: &Track,
        cx: &mut Context,
        env: &Env,
        id: NodeId,
    ) -> Evaluated {
        track.returning(|| {
            track.arrive(point(env, id), 0);
            self.evaluate_node(cx, env, id)
        })
    }

    /// Runs the `body` of a function that the current point calls.
    pub(crate) fn function_body(&self, cx: &mut Context, env: &Env, body: NodeId) -> Evaluated {
        let Some(track) = profile::track() else { return self.items(cx, env, body) };
        track.calling(|| {
            track.arrive(point(env, body), 0);
            self.items(cx, env, body)
        })
    }
}

struct Points {
    project: &'static Project,
    first_points: &'static [u32],
    /// By module and node, the function or root that holds it. Empty until it is needed.
    owners: Vec<Vec<NodeId>>,
}

fn is_function(ast: &Ast, node: NodeId) -> bool {
    matches!(ast.node(node), Node::Fn { .. } | Node::Closure { .. })
}

fn owners(ast: &Ast) -> Vec<NodeId> {
    let (mut owners, mut waiting) = (vec![ast.root(); ast.nodes().len()], vec![ast.root()]);
    while let Some(node) = waiting.pop() {
        let owner = if is_function(ast, node) { node } else { owners[node.0 as usize] };
        ast.for_each_child(node, |child| {
            owners[child.0 as usize] = owner;
            waiting.push(child);
        });
    }
    owners
}

/// An assignment or a pipe makes the call that it ends in without evaluating that call's node.
fn last_part(ast: &Ast, node: NodeId) -> NodeId {
    match ast.node(node) {
        Node::Assign { value, .. } => last_part(ast, value),
        Node::Pipe { stage, .. } => stage,
        _ => node,
    }
}

impl Atlas for Points {
    fn locate(&mut self, point: u32) -> Location {
        let module = self.first_points.partition_point(|&first| first <= point) - 1;
        let Ok(ast) = &self.project.modules[module].syntax else { return Location::default() };
        if self.owners[module].is_empty() {
            self.owners[module] = owners(ast);
        }
        let node = NodeId(point - self.first_points[module]);
        let place = |pos| Place { module: module as ModuleId, pos };
        let entry = |function: NodeId| match ast.node(function) {
            Node::Fn { names, .. } => {
                Entry { name: ast.text(ast.symbol(ast.list(names)[0])), place: place(ast.pos(function)) }
            }
            Node::Closure { .. } => Entry { name: Callee::CLOSURE, place: place(ast.pos(function)) },
            _ => Entry { name: "<top-level>", place: place(Pos { line: 1, column: 1 }) },
        };
        Location {
            place: place(ast.pos(last_part(ast, node))),
            around: vec![entry(self.owners[module][node.0 as usize])],
            calls: vec![entry(node)],
        }
    }
}
